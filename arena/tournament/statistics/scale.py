"""The constants and quantiles that all the statistics share."""

from math import log

ELO = 400 / log(10)
"""Elo points for one unit of log-odds."""
Z95 = 1.959963984540054
"""A normal variable is within this many standard deviations of its mean 95% of the time."""
TIE_DIGITS = 9
"""Sums are rounded to this many decimals, so that the order of adding cannot break a tie."""
PARTS_OF_A_POINT = 840
"""A game's points are a whole number of these with up to eight seats, so their sums are exact."""


def t95(degrees: float) -> float:
    """Return what `Z95` is for Student's t, to within 1%. SciPy is too large to need for this."""
    x = 1 / max(degrees, 1)
    series = Z95 + 2.37227 * x + 2.8225 * x**2 + 2.5558 * x**3 + 1.5895 * x**4  # Cornish–Fisher.
    return float(series + 1.4062 * x**5.5)  # The remainder, fitted at one and two degrees.
