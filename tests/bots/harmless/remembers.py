class Bot:
    games = 0

    def __init__(self):
        Bot.games += 1

    def choose_move(self, view):
        return view.legal_moves[Bot.games % len(view.legal_moves)]
