class Bot:
    def choose_move(self, view):
        raise SystemExit(0)
