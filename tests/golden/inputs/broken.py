class Broken:
    def move(self, view):
        return view.legal_moves[0]
