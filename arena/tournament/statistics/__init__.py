"""Statistics: frames in, frames out. docs/reference/statistics.md gives the methods."""
