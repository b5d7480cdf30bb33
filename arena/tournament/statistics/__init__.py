"""Statistics: frames in, frames out. docs/statistics.md gives the methods."""
