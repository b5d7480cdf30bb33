"""A saved run as pandas frames, and its result as plain text for every report."""
