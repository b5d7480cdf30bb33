class Bot:
    def choose_move(self, view):
        return self.choose_move(view)
