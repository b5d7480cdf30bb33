class Bot:
    def choose_move(self, view):
        return sum(range(10**15))
