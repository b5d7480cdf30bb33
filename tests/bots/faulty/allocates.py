class Bot:
    def choose_move(self, view):
        hoard = []
        while True:
            hoard.append(b"x" * 2**22)
