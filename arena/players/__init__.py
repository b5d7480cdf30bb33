"""From what was handed in to a player that can take a seat."""
