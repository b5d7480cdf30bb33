from arena.referee.seeds import game_seeds


def test_seeds_are_derived_as_in_the_release():
    seeds = game_seeds("7", ("Åsa", 'say "hi"'), 3, {"Åsa": 5})
    assert seeds.deal == 0x918735DA2F37D8AA5937FCDF07E68F
    assert seeds.players == (0x2D99452482CDB479460F7BB8223842A4, 0x4A42F035F4134AC4BF6F0FFBAF53A646)


def test_each_input_changes_the_deal_and_both_players_seeds():
    games = [
        game_seeds("1", ("a", "b"), 1, {}),
        game_seeds("2", ("a", "b"), 1, {}),
        game_seeds("1", ("b", "a"), 1, {}),
        game_seeds("1", ("a", "c"), 1, {}),
        game_seeds("1", ("a", "b"), 2, {}),
        game_seeds("1", ("a", "b"), 1, {"a": 1}),
        game_seeds("1", ("a", "b"), 1, {"b": 1}),
    ]
    assert len({seed for deal, players, _ in games for seed in (deal, *players)}) == 3 * len(games)


def test_another_players_revision_changes_nothing():
    assert game_seeds("1", ("a", "b"), 1, {"a": 0, "c": 9}) == game_seeds("1", ("a", "b"), 1, {})
