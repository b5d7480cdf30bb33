"""The seat for each `protocol` that a program may speak."""

from arena.players.player import OWN_PROTOCOL, UCI
from arena.players.seats.program.seat import ProgramSeat
from arena.players.seats.program.uci.seat import UciSeat

SEATS = {OWN_PROTOCOL: ProgramSeat, UCI: UciSeat}
