import math
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from dominoes_kit._bot import Chooser
from dominoes_kit.arena._report import Report
from dominoes_kit.arena._sets import Plan
from dominoes_kit.arena._workers import play_sets
from dominoes_kit.engine import Rules
from dominoes_kit.errors import KitError


def run_arena(
    rules: Rules,
    bots: Sequence[str | Chooser],
    *,
    games: int,
    seed: int,
    jobs: int | None = None,
    sprt: float | None = None,
    on_set: Callable[[Report], None] | None = None,
    on_record: Callable[[dict[str, Any]], None] | None = None,
) -> Report:
    """Play the first bot against the others, for `games` rounded up to whole sets.

    A bot is a built-in name, a file, or a function `(view, rng) -> Move` that can be pickled. Games are
    played in `jobs` new processes, so a script that calls this needs its `if __name__ == "__main__"`.
    With `sprt`, an Elo gain, the run stops as soon as the sequential test has a verdict.
    """
    if not 2 <= len(bots) <= rules.sides:
        raise KitError(
            f"this table has {rules.sides} sides and each takes one bot, so it cannot seat {len(bots)}"
        )
    if games < 1 or (jobs is not None and jobs < 1) or (sprt is not None and not 0 < sprt < math.inf):
        raise KitError("the number of games, the number of jobs and the Elo gain must be above zero")
    plan = Plan(rules, tuple(bots), seed, keeps_records=on_record is not None)
    report = Report(plan, sprt)
    with closing(play_sets(plan, -(-games // rules.sides), jobs or os.cpu_count() or 1)) as sets:
        for played in sets:
            report._add(played)
            if on_record:
                for record in played.records:
                    on_record(record)
            if on_set:
                on_set(report)
            if sprt is not None and report.verdict != "undecided":
                break
    return report
