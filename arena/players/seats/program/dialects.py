"""The seat for each `protocol` that a program may speak."""

from arena.players.seats.program.seat import ProgramSeat

SEATS = {"arena": ProgramSeat}
