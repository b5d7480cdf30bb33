# ann
def choose_move(view, rng):
    return rng.choice(view.legal_moves)
