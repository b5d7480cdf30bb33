class Bot:
    def chose_move(self, view):
        return view.legal_moves[0]
