"""One game between its seats, with no processes and no files."""
