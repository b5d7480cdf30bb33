"""Tools for authors: starting, debugging and playing against a strategy."""
