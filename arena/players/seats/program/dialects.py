"""The seat for each `protocol` that a program may speak."""

from arena.players.seats.program.seat import ProgramSeat
from arena.players.seats.program.uci.seat import UciSeat

SEATS = {"arena": ProgramSeat, "uci": UciSeat}
