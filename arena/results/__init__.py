"""A saved run: its folder and store, its pandas frames, and its result in words."""
