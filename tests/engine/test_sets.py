"""The sets of tiles other than the double-six."""

import hmac

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import TILES, Tile, make_rules
from tests.engine.tables import SEED, legal, position, refusal, seen, words

CUBAN, THREE_HANDED = make_rules("cuban", 4), make_rules("cut-throat", 3)


def test_a_game_has_its_own_set_heaviest_first():
    halves = sorted(((high + low, high, low) for high in range(10) for low in range(high + 1)), reverse=True)
    assert [(tile.pips, tile.high, tile.low) for tile in CUBAN.tiles] == halves
    assert THREE_HANDED.tiles == TILES[:-1]
    assert make_rules("cut-throat", 4).tiles == make_rules("draw", 2).tiles == TILES


def test_a_larger_set_is_numbered_after_the_smaller_ones():
    added = [Tile(high, low) for high in (7, 8, 9) for low in range(high + 1)]
    assert [tile.index for tile in added] == list(range(28, 55))
    (opening,) = engine.legal_moves(position("cuban", "", "7-0", "1-0", "2-0", "3-0"))
    assert opening.index == 227


@pytest.mark.parametrize("rules", [CUBAN, THREE_HANDED], ids=["cuban", "cut-throat"])
def test_the_deal_is_the_hmac_order_of_the_games_own_set(rules):
    deal = engine.deal_to_json(rules, SEED, 2)
    order = sorted(
        map(str, rules.tiles), key=lambda tile: hmac.digest(SEED, f"hand-2:{tile}".encode(), "sha256")
    )
    assert [tile for tiles in (*deal["hands"], deal["boneyard"]) for tile in tiles] == order


def test_hands_and_moves_are_listed_by_weight_whatever_the_tiles_numbers():
    state = position("cuban", "1-0", "7-0 6-1 9-1 6-6 2-0 8-0", "3-0", "4-0", "5-0")
    assert words(seen(state, 0)["hand"]) == "6-6 9-1 8-0 7-0 6-1 2-0"
    assert legal(state) == "1-9@left 0-8@right 0-7@right 1-6@left 0-2@right"


@pytest.mark.parametrize(
    ("variant", "players", "text", "unreadable", "illegal"),
    [
        ("draw", 2, "7-1", "'7-1' names no tile of this game: each half is 0 to 6", "the 28 tiles up to 6-6"),
        (
            "blind-hughie",
            2,
            "9-9@left",
            "'9-9@left' names no tile of this game",
            "9-9 is not in this game's set",
        ),
        ("cut-throat", 3, "0 0", "0-0 is not in this game's set", "the 27 tiles up to 6-6, without 0-0"),
    ],
)
def test_a_tile_of_another_set_is_refused_by_name(variant, players, text, unreadable, illegal):
    state = engine.new_game(make_rules(variant, players), SEED)
    with pytest.raises(engine.UnreadableMove, match=unreadable):
        engine.read_move(text, state.rules)
    assert illegal in refusal(state, text)


def test_a_tile_of_the_games_set_is_read_however_it_is_typed():
    assert str(engine.read_move(" [7|9] Left", CUBAN)) == "7-9@left"
