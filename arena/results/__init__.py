"""A saved run as pandas frames."""
