"""`arena publish`: what the public, each author and the gradebook get of a run."""
