"""A run's result as plain text. The terminal, the page and a notebook all show this text."""
