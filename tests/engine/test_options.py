"""The variants' defaults, and which options and tables each allows."""

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import make_rules

DRAW = {
    "hand_sizes": {2: 7, 3: 5, 4: 5},
    "drawing": "until-playable",
    "lead": "highest-double-first",
    "layout": "line",
    "scoring": "pips",
    "reserve": 2,
    "target": 100,
    "max_hands": 500,
    "teams": "none",
    "blind": False,
    "block_by": "side",
    "switched_on": [],
}
CROSS = {"hand_sizes": {4: 7}, "drawing": "none", "lead": "highest-double"}
BLIND = {"drawing": "none", "blind": True}
FIVES_AND_THREES = {"lead": "any", "scoring": "fives-and-threes", "target": 61}
CARIBBEAN = {"hand_sizes": {4: 7}, "drawing": "none", "lead": "winner", "teams": "fixed", "scoring": "latin"}
JAMAICAN = CARIBBEAN | {"scoring": "hands", "target": 6, "block_by": "seat"}
UNLIKE_DRAW = {
    "draw": {},
    "standard-draw": {"lead": "highest-double", "reserve": 0, "switched_on": ["subtract_own"]},
    "block": {"drawing": "none"},
    "partners": {"hand_sizes": {4: 5}, "lead": "any", "teams": "drawn"},
    "partner-block": {"hand_sizes": {4: 7}, "drawing": "none", "teams": "fixed"},
    "cross": CROSS | {"layout": "cross"},
    "double-cross": CROSS | {"layout": "double-cross"},
    "maltese-cross": CROSS | {"layout": "maltese-cross"},
    "blind-hughie": BLIND | {"hand_sizes": {2: 5, 3: 5, 4: 5, 5: 5}, "lead": "any"},
    "blind-hughie-full": BLIND | {"hand_sizes": {2: 14, 3: 9, 4: 7, 5: 5}, "lead": "dealt"},
    "matador": {"drawing": "at-will", "layout": "matador"},
    "bergen": {"hand_sizes": {2: 6, 3: 6, 4: 6}, "lead": "lowest-double", "scoring": "bergen", "target": 15},
    "muggins": {"lead": "any", "scoring": "fives"},
    "spinner-fives": {"lead": "any", "layout": "spinner", "scoring": "fives", "target": 150},
    "all-threes": {"lead": "any", "scoring": "threes"},
    "fives-and-threes": FIVES_AND_THREES,
    "fives-and-threes-pub": FIVES_AND_THREES
    | {"drawing": "none", "switched_on": ["exact_finish", "chip_out"]},
    "jamaican": JAMAICAN,
    "cut-throat": JAMAICAN | {"hand_sizes": {2: 14, 3: 9, 4: 7}, "teams": "none"},
    "puerto-rican": CARIBBEAN | {"target": 500, "switched_on": ["count_all", "early_bonus"]},
    "dominican": CARIBBEAN | {"target": 200, "block_by": "blocker", "switched_on": ["count_all"]},
    "cuban": CARIBBEAN | {"hand_sizes": {4: 10}, "block_by": "seat"},
}


def errors(variant, players, options=None):
    with pytest.raises(engine.InvalidRules) as refused:
        make_rules(variant, players, options)
    return {field: message for field, (message,) in refused.value.errors.items()}


@pytest.mark.parametrize("name", UNLIKE_DRAW)
def test_a_variant_is_draw_but_for_its_row(name):
    by_size = {players: make_rules(name, players) for players in engine.VARIANTS[name].players}
    for rules in by_size.values():
        found = {field: getattr(rules, field, None) for field in DRAW} | {
            "hand_sizes": {players: other.hand_size for players, other in by_size.items()},
            "switched_on": [option for option, value in rules.options.items() if value is True],
        }
        assert found == DRAW | UNLIKE_DRAW[name]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("draw", "hand_size lead drawing reserve subtract_own"),
        ("matador", "hand_size lead drawing reserve subtract_own"),
        ("maltese-cross", "subtract_own"),
        ("blind-hughie", "hand_size subtract_own"),
        ("blind-hughie-full", "subtract_own"),
        ("muggins", "hand_size lead drawing reserve subtract_own round_each pegs"),
        ("all-threes", "hand_size lead drawing reserve subtract_own round_each pegs"),
        ("fives-and-threes", "hand_size lead drawing reserve subtract_own round_each exact_finish chip_out"),
        ("bergen", "hand_size lead drawing reserve instant_headers triple_either_way"),
        ("jamaican", "block_by love"),
        ("cuban", "block_by count_all early_bonus capicua chuchazo pass_bonus"),
    ],
)
def test_which_options_a_variant_has(name, options):
    assert list(make_rules(name, 4).options) == ["target", "max_hands", "teams", *options.split()]


@pytest.mark.parametrize("name", ["all-fives", "Muggins", " ALL FIVES ", "all_fives"])
def test_a_variant_is_found_by_its_alias_and_however_it_is_typed(name):
    assert make_rules(name, 2) == make_rules("muggins", 2)


def test_values_are_taken_as_they_are_typed_or_serialised():
    options = make_rules("draw", 2, {"drawing": " At Will", "target": 61.0}).options
    assert (options["drawing"], repr(options["target"])) == ("at-will", "61")


@pytest.mark.parametrize(
    ("option", "players", "least", "most"),
    [
        ("target", 2, 1, 1000),
        ("max_hands", 2, 1, 500),
        ("reserve", 2, 0, 2),
        ("hand_size", 2, 1, 14),
        ("hand_size", 3, 1, 9),
        ("hand_size", 4, 1, 7),
    ],
)
def test_a_number_is_held_to_its_range(option, players, least, most):
    for value in (least, most):
        assert make_rules("draw", players, {option: value}).options[option] == value
    for value in (least - 1, most + 1):
        assert f"from {least} to {most}" in errors("draw", players, {option: value})[f"options.{option}"]


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("target", True, "target must be a whole number from 1 to 1000, not true."),
        ("target", 61.5, "target must be a whole number from 1 to 1000, not 61.5."),
        ("target", "61", "target must be a whole number from 1 to 1000, not '61'."),
        ("target", None, "target must be a whole number from 1 to 1000, not null."),
        ("target", [[61]], "target must be a whole number from 1 to 1000, not a list."),
        ("subtract_own", 1, "subtract_own must be true or false, not 1."),
        ("drawing", {}, "drawing must be none, until-playable or at-will, not an object."),
        ("teams", "fixed", "teams must be none with 3 players, not 'fixed'. Partners need four players."),
        (
            "lead",
            "dealt",
            "lead must be highest-double-first, highest-double, lowest-double, any or winner, not 'dealt'.",
        ),
    ],
)
def test_a_wrong_value_is_refused_with_those_that_are_allowed(option, value, message):
    assert errors("draw", 3, {option: value}) == {f"options.{option}": message}


def test_every_option_that_is_unknown_or_does_not_apply_is_named():
    own = "cross, whose options are target, max_hands, teams and subtract_own."
    assert errors("cross", 4, {"colour": "red", "pegs": True, "hand_size": 7, "target": 50}) == {
        "options.colour": f"There is no option 'colour' in {own}",
        "options.pegs": f"pegs does not apply to {own}",
        "options.hand_size": f"hand_size does not apply to {own}",
    }


@pytest.mark.parametrize(
    ("variant", "option", "value"),
    [
        ("cuban", "hand_size", 10),
        ("cuban", "love", True),
        ("jamaican", "capicua", 0),
        ("block", "block_by", "side"),
    ],
)
def test_the_caribbean_games_and_the_others_refuse_each_others_options(variant, option, value):
    assert errors(variant, 4, {option: value})[f"options.{option}"].startswith(f"{option} does not apply")


@pytest.mark.parametrize(
    ("variant", "own", "other"), [("cuban", "fixed", "drawn"), ("cut-throat", "none", "fixed")]
)
def test_a_caribbean_game_takes_only_its_own_teams(variant, own, other):
    assert make_rules(variant, 4, {"teams": own}) == make_rules(variant, 4)
    assert errors(variant, 4, {"teams": other}) == {
        "options.teams": f"teams must be {own} in {variant}, not '{other}'."
    }


def test_an_impossible_table_is_refused_with_the_sizes_that_are_allowed():
    assert errors("draw", 5) == {"players": "draw is for 2, 3 or 4 players, not 5."}
    assert errors("cross", 2) == {"players": "cross is for 4 players, not 2."}


def test_an_unknown_variant_is_refused_with_all_the_known_ones():
    message = errors("mexican-train", 2)["variant"]
    assert message.startswith("There is no variant 'mexican-train'.")
    assert all(name in message for name in UNLIKE_DRAW)


def test_a_refusal_stays_short_however_much_was_sent():
    refused = errors("draw", 2, {f"{number}{'x' * 5000}": 1 for number in range(1000)})
    assert len(refused) == 50
    assert max(len(field + message) for field, message in refused.items()) < 250


def test_the_catalogue_says_where_an_option_depends_on_the_table():
    options = engine.variant_to_json(engine.VARIANTS["draw"])["options"]
    assert options["hand_size"]["by_players"]["3"] == {"default": 5, "min": 1, "max": 9}
    assert options["teams"]["by_players"]["4"] == {"default": "none", "values": ["none", "fixed", "drawn"]}
    assert "by_players" not in options["target"]
