import time


class Bot:
    def choose_move(self, view, time_limit):
        end = time.process_time() + time_limit + 0.003
        while time.process_time() < end:
            pass
        return view.legal_moves[0]
