class Bot:
    def choose_move(self, view):
        raise ValueError(f"no idea, says {self}")
