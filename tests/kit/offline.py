"""Arena games played in the test's own process."""

from dominoes_kit.arena._sets import Plan, SetPlayer
from dominoes_kit.engine import make_rules


def set_player(*bots, variant="draw", players=2, seed=1, records=True, **options):
    return SetPlayer(Plan(make_rules(variant, players, options), bots, seed, records))


def a_record(variant="muggins", players=2, **options):
    return set_player("greedy", "random", variant=variant, players=players, **options).play(0).records[0]
