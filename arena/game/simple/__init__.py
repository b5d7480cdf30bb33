"""`SimpleGame`, a whole game as one class, and its adapter to the game protocol."""
