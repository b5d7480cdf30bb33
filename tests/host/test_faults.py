import pytest

from arena.host import protocol
from arena.host.faults import as_forfeit
from arena.referee.seat import Forfeit


@pytest.mark.parametrize("message", ["x" * 100_000, "x\n" * 50_000], ids=["long", "many lines"])
def test_a_huge_message_leaves_room_for_the_file_and_the_line(message):
    try:
        exec(compile("\n\nraise ValueError(message)", "bot.py", "exec"))
    except ValueError as error:
        reply = protocol.fault_reply(as_forfeit(error))
    with pytest.raises(Forfeit) as caught:
        protocol.read_reply(reply)
    assert 'File "bot.py", line 3' in caught.value.traceback
    assert "ValueError: x" in caught.value.traceback
