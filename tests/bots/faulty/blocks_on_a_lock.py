import threading


class Bot:
    def choose_move(self, view):
        lock = threading.Lock()
        lock.acquire()
        lock.acquire()
