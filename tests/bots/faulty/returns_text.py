class Bot:
    def choose_move(self, view):
        return "shoot A1"
