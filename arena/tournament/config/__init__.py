"""Reading and checking the tournament file."""
