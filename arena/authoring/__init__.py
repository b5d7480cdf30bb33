"""Tools for authors: starting, checking, debugging and playing against a strategy."""
