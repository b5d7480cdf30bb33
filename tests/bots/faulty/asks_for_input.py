class Bot:
    def choose_move(self, view):
        return input("Where? ")
