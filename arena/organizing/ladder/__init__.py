"""`arena ladder`: a standing competition, as a series of runs that each reuse the last.

Its site is static files. It polls for new submissions, since network drives send no events.
"""
