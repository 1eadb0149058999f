"""Positions to try bots and the sampler on: random ones for every table, and hands laid out by name."""

from random import Random

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import VARIANTS, Tile, make_rules
from dominoes_kit.engine.dealing import deal_hand

TABLES = [
    *((name, players, {}) for name, variant in VARIANTS.items() for players in variant.players),
    ("draw", 2, {"drawing": "at-will", "reserve": 0}),
    ("draw", 4, {"hand_size": 1, "lead": "highest-double"}),
    ("draw", 3, {"hand_size": 2, "lead": "lowest-double", "reserve": 1}),
    ("matador", 2, {"drawing": "until-playable"}),
    ("spinner-fives", 4, {"teams": "fixed", "pegs": True, "round_each": True, "target": 12}),
    ("bergen", 2, {"instant_headers": True, "triple_either_way": True, "target": 5}),
    ("fives-and-threes-pub", 2, {"target": 9}),
    ("fives-and-threes", 2, {"exact_finish": True, "target": 9}),
    ("draw", 3, {"lead": "winner"}),
    ("jamaican", 4, {"love": True, "block_by": "side"}),
    ("cut-throat", 3, {"love": True, "block_by": "blocker"}),
    ("cuban", 4, {"pass_bonus": 10, "capicua": 30, "chuchazo": 20, "early_bonus": True, "target": 300}),
]


def each(tables):
    ids = ["-".join(map(str, [name, players, *options])) for name, players, options in tables]
    return pytest.mark.parametrize("rules", [make_rules(*table) for table in tables], ids=ids)


every_table = each(TABLES)
every_seeing_table = each([table for table in TABLES if not VARIANTS[table[0]].blind])
# Two who play cut-throat hold every tile between them, so nothing is hidden.
every_variant = each(
    [(name, 3 if name == "cut-throat" else variant.players[0], {}) for name, variant in VARIANTS.items()]
)


def random_positions(rules, games, seed=0):
    """The first two hands of random games. Where there are sides to spare, one sometimes forfeits."""
    rng = Random(seed)
    for _ in range(games):
        state = engine.new_game(rules, rng.randbytes(32))
        while state.to_move is not None and state.hand_number <= 2:
            if rules.sides > 2 and not state.forfeited and rng.random() < 0.02:
                state = engine.forfeit(state, rng.randrange(rules.sides))
            yield state
            state = engine.play(state, rng.choice(engine.legal_moves(state)))


def tiles(text):
    return [Tile(int(name[0]), int(name[2])) for name in text.split()]


def position(variant, hands, moves="", boneyard="", **options):
    """The first hand, dealt as named, after these moves. Tiles not named go to the back of the boneyard."""
    rules = make_rules(variant, len(hands), options)
    named = tiles(" ".join([*hands, boneyard]))
    state = deal_hand(rules, None, named + [tile for tile in rules.tiles if tile not in named])
    for text in moves.split():
        state = engine.play(state, engine.resolve_move(state, engine.read_move(text)))
    return state
