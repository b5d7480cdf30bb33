"""`arena serve`: a ladder that takes uploads from teams, each of which has a secret link.

The web process stores the uploads, and is the only one that writes to their archive. It never
unpacks one. Helper processes check the uploads and play the ladder.
"""
