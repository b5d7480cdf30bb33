"""Trying a game with random moves, for `arena.check_game` and before each run of a user's game."""
