"""One game between two seats, with no processes and no files."""
