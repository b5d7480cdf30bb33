"""The constants that all the statistics share."""

from math import log

ELO = 400 / log(10)
"""Elo points for one unit of log-odds."""
Z95 = 1.959963984540054
"""A normal variable is within this many standard deviations of its mean 95% of the time."""
