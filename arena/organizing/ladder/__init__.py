"""`arena ladder`: a standing competition, as a series of runs that each reuse the last."""
