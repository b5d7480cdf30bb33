import tempfile


class Bot:
    def choose_move(self, view):
        self.files = [tempfile.NamedTemporaryFile() for _ in range(3)]  # noqa: SIM115
        for file in self.files:
            file.truncate(200 * 2**20)
        while True:
            pass
