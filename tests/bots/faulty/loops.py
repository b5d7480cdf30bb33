class Bot:
    def choose_move(self, view):
        while True:
            pass
