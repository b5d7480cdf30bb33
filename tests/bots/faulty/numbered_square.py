class Bot:
    def choose_move(self, view):
        if view.counts:
            return view.legal_moves[0]._replace(square=min(view.counts))
        return view.legal_moves[0]
