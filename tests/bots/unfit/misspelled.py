class Bot:
    def choose_move(self, view, rgn=None):
        return view.legal_moves[0]
