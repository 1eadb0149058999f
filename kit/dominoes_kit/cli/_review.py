"""`dominoes review`: choosing the games and seats, and analysing them."""

import json
import shlex
import signal
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from rich.console import Console
from rich.progress import Progress

from dominoes_kit._formatting import counted
from dominoes_kit._offline import OfflineTurn
from dominoes_kit._players.interface import DEFAULT_CLOCK
from dominoes_kit._players.program import line_json
from dominoes_kit.analysis import Analyser
from dominoes_kit.cli._options import SamplesOption, ServerOption
from dominoes_kit.cli._output import complain, say
from dominoes_kit.cli._records import SourceArgument, records_at
from dominoes_kit.cli._review_report import Report, Reviewed
from dominoes_kit.client import Json
from dominoes_kit.errors import KitError
from dominoes_kit.records import RecordError, steps

_MOST_NAMES_LISTED = 10


class _Wanted(NamedTuple):
    game_id: str | None
    number: int | None
    seat: int | None
    player: str | None
    lost: bool


class _Chosen(NamedTuple):
    number: int
    """Its place in the file, from 1."""
    record: str
    """As JSON, which takes a tenth of the memory."""
    seats: list[int]


def review(
    source: SourceArgument,
    seat: Annotated[int | None, typer.Option(min=0, help="Only this seat, counting from 0.")] = None,
    player: Annotated[str | None, typer.Option(metavar="NAME", help="Only this player's seats.")] = None,
    lost: Annotated[bool, typer.Option("--lost", help="Only games that the player or seat lost.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one analysis on each line.")] = False,
    top: Annotated[int, typer.Option(min=0, metavar="N", help="How many decisions to list.")] = 10,
    game_id: Annotated[str | None, typer.Option("--id", help="Only the game with this id.")] = None,
    number: Annotated[
        int | None, typer.Option("--record", min=1, metavar="N", help="Only a file's Nth record.")
    ] = None,
    turn: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Only print this turn's position, as a program reads it."),
    ] = None,
    samples: SamplesOption = 0,
    server: ServerOption = None,
) -> None:
    """Show why games were lost: the costliest decisions, and luck against play.

    Each move is judged on what its seat knew at the time.
    """
    if lost and seat is None and player is None:
        raise KitError("--lost needs to know whose losses: add --player NAME or --seat N")
    games = _choose(records_at(source, server), _Wanted(game_id, number, seat, player, lost), source)
    if turn is not None:
        say(json.dumps(_position(games, turn, samples), separators=(",", ":")))
        return

    report = Report(top, is_one_game=len(games) == 1)
    status = 0
    try:
        for done, game in enumerate(games):
            record = json.loads(game.record)
            try:
                analysis = _analyse(record, done, len(games))
            except RecordError as error:
                complain(f"record {game.number}: {error}")
                status = 1
                continue
            analysis["decisions"] = [each for each in analysis["decisions"] if each["seat"] in game.seats]
            if as_json:
                say(json.dumps(analysis, separators=(",", ":")))
            else:
                command = _command_for(source, server, game.number)
                say(report.add(Reviewed(record, analysis, game.seats, command)))
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    for line in report.closing_lines():
        say(line)
    raise typer.Exit(status)


def _choose(records: Iterable[Json], wanted: _Wanted, source: str) -> list[_Chosen]:
    """Raises `KitError`, naming the first condition that no game meets."""
    games: list[_Chosen] = []
    names: set[str] = set()
    unmet = [
        f"no record {wanted.number}",
        f"no game with the id {wanted.game_id}",
        f"no game with a seat {wanted.seat}; seats count from 0",
        f"no game with {wanted.player}" + ("" if wanted.seat is None else f" in seat {wanted.seat}"),
        f"no game that {wanted.player or f'seat {wanted.seat}'} lost",
    ]
    furthest = 0
    for number, record in enumerate(records, 1):
        if wanted.number not in (None, number):
            continue
        furthest = max(furthest, 1)
        if wanted.game_id is not None and wanted.game_id.strip() != str(record.get("id")):
            continue
        try:
            narrowed = list(_narrow(record, wanted))
            names.update(str(seat["player"]) for seat in record["seats"] if seat["player"])
        except (LookupError, TypeError):
            # It is damaged, and its check will say how.
            games.append(_Chosen(number, json.dumps(record), []))
            continue
        furthest = max(furthest, 2 + sum(map(bool, narrowed)))
        if narrowed[-1]:
            games.append(_Chosen(number, json.dumps(record), narrowed[-1]))
    if not games:
        listed = ", ".join(sorted(names)[:_MOST_NAMES_LISTED]) + ", ..." * (len(names) > _MOST_NAMES_LISTED)
        raise KitError(f"{source} has {unmet[furthest]}" + f"; its players are {listed}" * (furthest == 3))
    return games


def _narrow(record: Json, wanted: _Wanted) -> Iterator[list[int]]:
    """The seats that are left after `--seat`, then `--player`, then `--lost`."""
    seats, result = record["seats"], record["result"]
    left = [number for number in range(len(seats)) if wanted.seat in (None, number)]
    yield left
    if wanted.player is not None:
        name = wanted.player.strip().casefold()
        left = [number for number in left if str(seats[number]["player"]).casefold() == name]
    yield left
    if wanted.lost:
        left = [number for number in left if result and result["ranks"][seats[number]["side"]] > 1]
    yield left


def _analyse(record: Json, done: int, games: int) -> Json:
    """The bar is gone when this returns, so it never mixes with what is printed."""
    analyser, console, pieces = Analyser(record), Console(stderr=True), []
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(f"Analysing game {done + 1} of {games}", total=games, completed=done)
        for number in range(analyser.pieces):
            pieces.append(analyser.piece(number))
            progress.advance(task, 1 / analyser.pieces)
    return analyser.assemble(pieces)


def _command_for(source: str, server: str | None, number: int) -> str:
    """By number, because the ids in a file may repeat."""
    words = ["dominoes", "review", source]
    if Path(source).expanduser().exists():
        words += ["--record", str(number)]
    elif server:
        words += ["--server", server]
    return shlex.join(words)


def _position(games: list[_Chosen], turn: int, samples: int) -> Json:
    if len(games) > 1:
        raise KitError(f"--turn needs one game, not {len(games)}; choose it with --id or --record")
    record = json.loads(games[0].record)
    states = [step.before for step in steps(record)]
    if turn >= len(states):
        raise KitError(
            f"there is no turn {turn}: the game has {counted(len(states), 'move')}, counted from 0"
        )
    names = [seat["player"] for seat in record["seats"]]
    question = OfflineTurn(str(record.get("id")), names, states[turn], DEFAULT_CLOCK)
    return line_json(question, question.view(), samples)
