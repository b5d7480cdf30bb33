"""The referee's end of a player: in this process, in a child process, or a person."""
