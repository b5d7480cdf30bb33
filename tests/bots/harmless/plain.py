class Bot:
    def choose_move(self, view):
        return view.legal_moves[0]
