from arena.sandbox.host.stacks import where_stuck

DUMP = b'Current thread 0x01 (most recent call first):\n  File "bot.py", line %b in think\n'


def test_a_strategy_that_was_between_two_lines_is_asked_again():
    later = iter([DUMP % b"???", DUMP % b"7"])
    assert '"bot.py", line 7, in think' in where_stuck(DUMP % b"???", later.__next__)
