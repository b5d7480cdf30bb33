"""`arena replay --debug`: feeding a recorded game to the present code of a player."""
