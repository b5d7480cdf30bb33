"""Finding the strategy among a submission's files. It reads their syntax and runs none."""
