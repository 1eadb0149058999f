"""The encodings: what they hold, that they hold no secret, and that they stay as trained bots know them."""

import hashlib
import pickle
import random
import subprocess
import sys
from functools import cache

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import make_rules, view
from dominoes_kit.learn import Encoding
from tests.engine.tables import TABLES, after, dealt, short_games, with_hidden_tiles_moved, words

every_table = pytest.mark.parametrize("table", TABLES, ids=lambda table: f"{table[0]}-{table[1]}")
encoding_of = cache(Encoding)


@cache
def states_at(table):
    """The first, the last and some other positions of a few games."""
    rng = random.Random(0)
    return [s for game in short_games(*table, count=3) for s in (game[0], game[-1], *rng.choices(game, k=5))]


def field(state, seat, name):
    encoding = Encoding(state.rules)
    values, width = encoding.observe(view(state, seat))[encoding.fields[name]], encoding.shapes[name][-1]
    return [list(values[start : start + width]) for start in range(0, len(values), width)]


def tiles_of(state, seat, name):
    tiles = Encoding(state.rules).tiles
    return [words(t for t, flag in zip(tiles, row, strict=True) if flag) for row in field(state, seat, name)]


@every_table
def test_hidden_tiles_change_no_observation_or_mask(table):
    rng = random.Random(1)
    for state in states_at(table):
        encoding, seat = encoding_of(state.rules), rng.randrange(state.rules.players)
        real, other = view(state, seat), view(with_hidden_tiles_moved(state, seat, rng), seat)
        assert encoding.observe(real) == encoding.observe(other)
        assert encoding.mask(real) == encoding.mask(other)


@every_table
def test_the_mask_has_the_legal_moves_and_observations_keep_their_bounds(table):
    for state in states_at(table):
        encoding, seen = encoding_of(state.rules), view(state, state.to_move or 0)
        allowed = {encoding.move(action) for action, flag in enumerate(encoding.mask(seen)) if flag}
        assert allowed == set(seen.legal_moves)
        values = encoding.observe(seen)
        assert len(values) == encoding.size
        assert 0 <= min(values) <= max(values) <= 1


@every_table
def test_a_view_is_a_key_and_is_the_same_online(table):
    for state in states_at(table):
        seen = view(state, 0)
        online = engine.view_from_json(engine.view_to_json(seen), state.rules, turn=state.turn)
        assert {seen: "mine", view(state, 1): "theirs"}[online] == "mine"
        assert encoding_of(state.rules).observe(online) == encoding_of(state.rules).observe(seen)


def test_each_way_to_lay_a_matador_is_its_own_action():
    state = after(dealt("matador", "6-6 1-0", "4-3 2-0"), "6-6")
    encoding = Encoding(state.rules)
    actions = [action for action, flag in enumerate(encoding.mask(view(state, 1))) if flag]
    assert words(map(encoding.move, actions)) == "4-3@left 3-4@left 4-3@right 3-4@right draw"
    assert [encoding.action(move) for move in encoding.moves] == list(range(129))


def test_seats_are_counted_from_the_observer():
    state = after(dealt("block", "6-6 3-1 1-0", "2-1 2-0 0-0", "6-3 5-5 4-4"), "6-6 pass 6-3@right")
    assert tiles_of(state, 1, "hand") == ["2-1 2-0 0-0"]
    assert tiles_of(state, 1, "table") == ["6-6 6-3"]
    assert tiles_of(state, 1, "laid") == ["", "6-3", "6-6"]
    assert tiles_of(state, 0, "stuck_on") == ["", "6-6 6-5 6-4 6-3 6-2 6-1 6-0", ""]
    assert field(state, 2, "exposed")[0] == pytest.approx([0, 0, 0, 1 / 7, 0, 0, 0])
    assert [row.index(1) for row in field(state, 1, "ends")] == [6, 3]
    assert field(state, 1, "to_move") == [[0, 0, 1]]
    assert field(state, 1, "hand_sizes")[0] == pytest.approx([3 / 28, 2 / 28, 2 / 28])


def test_blind_play_shows_only_the_tiles_that_were_flipped():
    state = after(dealt("blind-hughie", "6-6 3-1", "2-1 6-0"), "flip 6-6 flip")
    assert tiles_of(state, 0, "hand") == [""]
    assert tiles_of(state, 0, "flipped") == ["", "2-1"]


def test_version_1_stays_as_it_is():
    """A change here misleads every bot that was trained on it. Add a version instead."""
    digest = hashlib.sha256()
    for table in [
        ("partner-block", 4),
        ("bergen", 3),
        ("spinner-fives", 2),
        ("cuban", 4),
        ("blind-hughie", 5),
    ]:
        state = engine.new_game(make_rules(*table, {"max_hands": 2}), bytes(32))
        encoding = Encoding(state.rules, version=1)
        while state.to_move is not None:
            seen = view(state, state.to_move)
            digest.update(repr((list(encoding.observe(seen)), list(encoding.mask(seen)))).encode())
            state = engine.play(state, seen.legal_moves[0])
    assert digest.hexdigest()[:16] == "d1b368e5692742fc"


def test_what_cannot_be_encoded_is_refused():
    state = engine.new_game(make_rules("block", 2), bytes(32))
    encoding = pickle.loads(pickle.dumps(Encoding(state.rules)))
    with pytest.raises(ValueError, match="version 1 of the encoding, not 2"):
        Encoding(state.rules, version=2)
    with pytest.raises(ValueError, match="spectator"):
        encoding.observe(view(state, None))
    with pytest.raises(ValueError, match=r"is for make_rules\('block', 2.*is of make_rules\('block', 3"):
        encoding.observe(view(engine.new_game(make_rules("block", 3), bytes(32)), 0))
    with pytest.raises(ValueError, match="0 to 128, not -1"):
        encoding.move(-1)
    with pytest.raises(ValueError, match="6-6@up> is not a move of block"):
        encoding.action(Encoding(make_rules("cross", 4)).move(3))


def test_the_encoding_imports_no_numpy():
    code = "import sys; from dominoes_kit.learn import Encoding; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
