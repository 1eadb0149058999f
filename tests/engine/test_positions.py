"""The stored form of a position, which later releases have to read."""

import pytest

from dominoes_kit import engine
from dominoes_kit.engine.moves import move_named
from tests.engine.tables import SEED, dealt

STORED = (
    '[1,1,0,2,1,["10","66 21 20"],"65 64 63 54 62 53 44 61 52 43 60 51 42 33 50 41 32 40 31 22 30 11 00",'
    'null,null,"0P55+10 1Ad=66",[10,0],[0,0],[],"1Ad=66",null,null]'
)


def two_moves_in():
    state = engine.play(dealt("muggins", "5-5 1-0", "2-1 2-0"), move_named("5-5"))
    return engine.play(state, engine.DRAW, "auto")


def test_a_position_in_format_1_stays_readable():
    state = two_moves_in()
    assert engine.load_position(STORED, state.rules, SEED) == state
    assert engine.dump_position(state) == STORED


def test_a_position_from_a_newer_release_is_refused():
    with pytest.raises(ValueError, match="format 2, which needs a newer release"):
        engine.load_position("[2]", two_moves_in().rules, SEED)


def test_a_state_in_a_log_shows_no_tile_and_no_seed():
    assert repr(two_moves_in()) == "<State muggins, hand 1, turn 2, scores (10, 0)>"
