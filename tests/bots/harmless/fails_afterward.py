import os


class Bot:
    def choose_move(self, view):
        return view.legal_moves[0]

    def game_over(self, view):
        print("final score", view.my_score)
        os._exit(1)
