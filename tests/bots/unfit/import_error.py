import no_such_module


class Bot:
    def choose_move(self, view):
        return no_such_module.move(view)
