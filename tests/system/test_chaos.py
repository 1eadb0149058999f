"""The short form of benchmarks/chaos.py."""

import pytest

from tests.support.chaos import runs as chaos
from tests.support.needs import need_postgres_and_redis

pytestmark = pytest.mark.drill


@pytest.mark.timeout(600)
def test_killing_each_part_for_longer_than_the_clock_loses_nothing_and_strikes_only_the_silent():
    need_postgres_and_redis()

    report = chaos.run(chaos.KILLS, bots=4, clock_seconds=1.5, down_seconds=2)

    assert report.problems == [], report.log
    spells = {spell.fault: spell for spell in report.spells}
    assert spells.keys() == chaos.KILLS.keys()
    assert spells["PostgreSQL killed"].unavailable > 0
    assert report.totals["games"] > 12  # One tournament has twelve.
