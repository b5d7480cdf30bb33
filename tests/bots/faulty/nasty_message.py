class Bot:
    def choose_move(self, view):
        raise ValueError("\x1b[31m=1+1\r\n[/bold]</script><script>alert(1)</script>")
