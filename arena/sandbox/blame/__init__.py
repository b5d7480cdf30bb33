"""Whose fault a failure is: the player's, the game's or the machine's.

Only the player's may be stored, as a forfeit or an exclusion. For the other two, the functions
here raise `ArenaError`, which stops the run, or `CannotRunHere` if the trouble is with what one
player alone needs. What a strategy reports is only ever a hint at what to test, or it could stop a
run that it is losing.
"""
