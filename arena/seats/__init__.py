"""Hosting a strategy: in this process or in a child, with its limits and its sandbox."""
