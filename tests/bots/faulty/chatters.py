import time


class Bot:
    def choose_move(self, view):
        for _ in range(300):
            print("thinking")
            sum(range(5000))
            time.sleep(0.02)
        return view.legal_moves[0]
