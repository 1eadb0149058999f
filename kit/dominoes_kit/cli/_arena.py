"""`dominoes arena`."""

import json
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Annotated, TextIO

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from dominoes_kit.arena import Estimate, Report, run_arena
from dominoes_kit.cli._options import GameOptions, PlayersOption, VariantOption, chosen_rules
from dominoes_kit.cli._output import counted, say, warn
from dominoes_kit.client import Json
from dominoes_kit.errors import KitError

GAMES = 1000
GAMES_UNDER_SPRT = 50_000
SPRT_ELO = 20.0
INTERRUPTED = 130


def arena(
    bot: Annotated[
        str, typer.Argument(help="The bot to measure: a Python file, or random, greedy or expert.")
    ],
    opponents: Annotated[list[str], typer.Argument(help="The bots that fill the other sides, in turn.")],
    variant: VariantOption = None,
    players: PlayersOption = None,
    option: GameOptions = None,
    games: Annotated[
        int | None,
        typer.Option(help=f"Default: {GAMES}. With --sprt a limit, by default {GAMES_UNDER_SPRT}."),
    ] = None,
    sprt: Annotated[
        bool, typer.Option("--sprt", help="Stop once it is clear whether BOT is stronger.")
    ] = False,
    sprt_elo: Annotated[
        float | None, typer.Option(help=f"The gain that --sprt must not miss. Default: {SPRT_ELO:g}.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Repeat a run exactly.")] = None,
    jobs: Annotated[
        int | None, typer.Option(help="Processes to play in. Default: one for each core.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    save: Annotated[
        Path | None, typer.Option(help="Write each game's record to this file, one a line.")
    ] = None,
) -> None:
    """Measure a bot against others offline.

    Each deal is played once from every side, so that its luck cancels.
    """
    bots = [bot, *opponents]
    rules = chosen_rules(variant, players, option, sides=len(bots))
    gain = SPRT_ELO if sprt and sprt_elo is None else sprt_elo
    if games is None:
        games = GAMES if gain is None else GAMES_UNDER_SPRT
    if save is not None and save.suffix == ".py":
        raise KitError(f"--save would overwrite {save}; give it a file for the records, such as games.ndjson")
    so_far: Report | None = None
    interrupted = False
    with ExitStack() as stack:
        progress = stack.enter_context(_progress_bar())
        task = progress.add_task("", total=games)

        def show(report: Report) -> None:
            nonlocal so_far
            so_far = report
            progress.update(task, completed=report.games, description=f"{report.win_rate.value:.1%}")

        try:
            run_arena(
                rules,
                bots,
                games=games,
                seed=secrets.randbelow(10**9) if seed is None else seed,
                jobs=jobs,
                sprt=gain,
                on_set=show,
                on_record=_record_writer(save, stack) if save else None,
            )
        except KeyboardInterrupt:
            interrupted = True
    if so_far is not None:
        _warn_of_faults(so_far)
        say(json.dumps(so_far.to_json(), indent=2) if as_json else _summary(so_far))
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _progress_bar() -> Progress:
    console = Console(stderr=True)
    columns = (TextColumn("Playing"), *Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _record_writer(path: Path, stack: ExitStack) -> Callable[[Json], None]:
    # Opened at the first record, so that a run that cannot start leaves the last run's file alone.
    @cache
    def file() -> TextIO:
        return stack.enter_context(path.open("w", encoding="utf-8"))

    return lambda record: print(json.dumps(record, separators=(",", ":")), file=file())


def _warn_of_faults(report: Report) -> None:
    for name, count, first in zip(report.bots, report.faults, report.first_faults, strict=True):
        if first:
            warn(f"{first}\nDecisions of {name} that failed, and were made at random instead: {count}\n")


def _summary(report: Report) -> str:
    name, *opponents = report.bots
    rules = report.rules
    verdicts = {
        "stronger": f"{name} is stronger.",
        "weaker": f"{name} is weaker.",
        "not-stronger": f"{name} is not stronger by {report.sprt or 0:g} Elo.",
        "undecided": "Too close to call; more games may settle it.",
    }
    per_rival = ", counted against each rival side" if rules.sides > 2 else ""
    costs = zip(report.bots, report.cpu_per_decision, strict=True)
    return "\n".join(
        [
            f"{name} against {', '.join(opponents)} at {rules.variant}, {rules.players} players",
            f"Games     {report.games} in {counted(report.sets, 'set')}, --seed {report.seed}",
            f"Results   {report.wins} won, {report.ties} tied, {report.losses} lost{per_rival}",
            f"Win rate  {_with_interval(report.win_rate, '.1%')}",
            f"Elo       {_with_interval(report.elo, '+.0f')}",
            f"Decision  {', '.join(f'{bot} {1000 * seconds:.2f} ms' for bot, seconds in costs)}",
            verdicts[report.verdict],
        ]
    )


def _with_interval(estimate: Estimate, style: str) -> str:
    value, low, high = (format(figure, style) for figure in estimate)
    return f"{value} (95% interval {low} to {high})"
