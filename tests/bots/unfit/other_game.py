class Bot:
    plays = ("chess",)

    def choose_move(self, view):
        return view.legal_moves[0]
