"""A program written against a release keeps working: nothing goes, and no accepted input is refused."""

import sys

import pytest

from tests.releases import describe_rules
from tests.releases.comparing import broken_operations, in_each, lost_values, narrowed_input
from tests.releases.pinned import read_json, run_script


@pytest.fixture(scope="module")
def current():
    return run_script(sys.executable, "describe_interfaces.py")


@pytest.fixture(scope="module")
def pinned(release):
    return read_json(release / "interfaces.json.xz")


def test_the_api_keeps_its_routes_fields_error_codes_and_accepted_input(pinned, current):
    assert list(broken_operations(pinned["openapi"], current["openapi"])) == []


@pytest.mark.parametrize("part", ["service_commands", "kit_commands", "kit_names", "tasks"])
def test_names_stay_and_take_what_they_took(pinned, current, part):
    assert pinned[part]
    assert list(in_each(narrowed_input, pinned[part], current[part], part)) == []


def test_each_setting_takes_the_same_values_and_keeps_its_default(pinned, current):
    assert list(lost_values(pinned["settings"], current["settings"])) == []


def test_a_seed_gives_the_same_game_and_tiles_and_moves_keep_their_indexes(release):
    pinned = read_json(release / "rules.json.xz")
    assert list(lost_values(pinned, describe_rules.describe(pinned))) == []
