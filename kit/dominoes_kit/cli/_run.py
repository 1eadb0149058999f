"""`dominoes run`."""

import os
import re
import shlex
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Annotated

import typer

from dominoes_kit._keys import KeyFile
from dominoes_kit._players.naming import read_bot, short_name
from dominoes_kit._players.opening import player_for
from dominoes_kit._players.pool import Pool
from dominoes_kit._runner.deciding import Decider
from dominoes_kit._runner.ladders import EnteredLadders, Ladder
from dominoes_kit._runner.session import Session
from dominoes_kit._runner.sources import Challenges, GameSource, Invitations
from dominoes_kit._runner.tournament import Tournament
from dominoes_kit._runner.tracker import OUTCOMES, GameTracker
from dominoes_kit.cli._options import (
    BOT_HELP,
    CapacityOption,
    GameOptions,
    PlayersOption,
    SamplesOption,
    ServerOption,
    VariantOption,
    VersionOption,
    bot_settings,
    chosen_rules,
)
from dominoes_kit.cli._output import say, warn
from dominoes_kit.client import Client, Json, Refused, route, server_address
from dominoes_kit.errors import KitError

_CLOCK = re.compile(r"\s*(?P<turn>\d*\.?\d+)\s*s?\s*(\+\s*(?P<bank>\d*\.?\d+)\s*s?\s*)?")


def run(
    bot: Annotated[str, typer.Argument(help=f"The bot: {BOT_HELP}.")],
    against: Annotated[
        list[str] | None, typer.Option(metavar="PLAYER", help="Play this player. Repeat it for more seats.")
    ] = None,
    variant: VariantOption = None,
    players: PlayersOption = None,
    option: GameOptions = None,
    games: Annotated[int | None, typer.Option(min=1, help="How many games --against. Default: 1.")] = None,
    clock: Annotated[
        str | None, typer.Option(metavar="TURN+BANK", help="Seconds for games --against, such as 10+30.")
    ] = None,
    ladder: Annotated[
        list[str] | None, typer.Option(metavar="SLUG", help="Play rated games until Ctrl-C. Repeatable.")
    ] = None,
    tournament: Annotated[str | None, typer.Option(metavar="SLUG", help="Enter and play this event.")] = None,
    partner: Annotated[
        str | None, typer.Option(metavar="PLAYER", help="Enter the --tournament as a pair with this player.")
    ] = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Accept invitations: the default, with nothing else to play.")
    ] = False,
    name: Annotated[str | None, typer.Option(help="Which of your registered bots to play as.")] = None,
    server: ServerOption = None,
    version: VersionOption = None,
    capacity: CapacityOption = None,
    samples: SamplesOption = 0,
) -> None:
    """Play online: against players, on ladders or in a tournament.

    The first Ctrl-C finishes the games in hand, and the second quits.
    """
    if not against and any(given is not None for given in (variant, players, option or None, games, clock)):
        raise KitError(
            "--variant, --players, --option, --games and --clock describe games --against a player"
        )
    if partner and not tournament:
        raise KitError("--partner goes with --tournament")
    opponents = [player.strip() for given in against or () for player in given.split(",")]
    rules = chosen_rules(variant, players, option, seats=1 + len(opponents))
    if len(opponents) >= rules.players:
        raise KitError(f"a table of {rules.players} cannot seat the bot and {len(opponents)} others")
    times = _read_clock(clock) if clock else None
    spec = read_bot(bot)

    with ExitStack() as stack:
        player = stack.enter_context(Pool(partial(player_for, spec, samples)))
        player.start()
        client = stack.enter_context(_client_for(short_name(spec), name, server))
        me = _sign_in(client, bot_settings(version, capacity))
        say(f"Playing as {me['name']} at {client.server}")
        tracker = GameTracker(client, me["name"], me["capacity"])
        sources: list[GameSource] = [Ladder(client, tracker, say, slug=slug) for slug in ladder or ()]
        if sources or not (tournament or opponents):
            sources.append(EnteredLadders(client, tracker, say, besides=ladder or ()))
        if tournament:
            sources.append(Tournament(client, tracker, say, slug=tournament, partner=partner))
        if opponents:
            sources.append(
                Challenges(
                    client, tracker, say, rules=rules, opponents=opponents, games=games or 1, clock=times
                )
            )
        if accept or not (ladder or tournament or opponents):
            sources.append(Invitations(client, tracker, say))
        decider = Decider(bot, player, warn, partial(_replaying, client.server, bot, samples))
        stack.callback(decider.stop)
        session = Session(client, tracker, decider.decide, sources, say)
        with _stopping_gently(session):
            session.run()
    if tracker.outcomes.total() > 1:
        counts = [
            f"{tracker.outcomes[outcome]} {outcome}" for outcome in OUTCOMES if tracker.outcomes[outcome]
        ]
        say(f"In all: {', '.join(counts)}")


def _replaying(server: str, bot: str, samples: int, game_id: str, seat: int) -> str:
    words = ["dominoes", "replay", f"{server}/games/{game_id}", "--bot", bot, "--seat", str(seat)]
    return shlex.join(words + (["--samples", str(samples)] if samples else []))


def _read_clock(text: str) -> Json:
    if not (clock := _CLOCK.fullmatch(text)):
        raise KitError(f"--clock is seconds for each turn plus a bank, such as 10+30, not {text!r}")
    return {"turn": float(clock["turn"]), "bank": float(clock["bank"] or 0)}


def _client_for(bot: str, name: str | None, server: str | None) -> Client:
    if (key := os.environ.get("DOMINOES_KEY", "").strip()) and not name:
        return Client(server or KeyFile().usual_server(), key)
    keys = KeyFile()
    stored = keys.newest_first("bot", server and server_address(server))
    wanted = (name or bot).strip()
    matches = [key for key in stored if key.name.lower() == wanted.lower()]
    names = sorted({key.name for key in stored})
    if matches or (len(names) == 1 and not name):
        chosen = (matches or stored)[0]
        return Client(chosen.server, chosen.key)
    if names and not name:
        raise KitError(f"none of your bots is called {wanted}; add --name with one of {', '.join(names)}")
    if elsewhere := [
        key for key in keys.newest_first("bot") if not name or key.name.lower() == wanted.lower()
    ]:
        raise KitError(
            f"there is no key for {wanted} at {server}, but {elsewhere[0].name} has one at "
            f"{elsewhere[0].server}; "
            "give that as --server or, if this is really another server, register there too"
        )
    raise KitError(
        f"there is no key for {wanted}; run: dominoes register {wanted} --server {server or 'URL'} "
        "(or set DOMINOES_KEY)"
    )


def _sign_in(client: Client, settings: Json) -> Json:
    try:
        me = client.me()
    except Refused as refusal:
        if refusal.code != "unauthenticated":
            raise
        raise KitError(
            f"{client.server} does not accept the key: it is wrong or revoked; "
            "check DOMINOES_KEY, or run dominoes register again"
        ) from refusal
    if me["kind"] != "bot":
        raise KitError(f"the key is that of the account {me['name']}, not of a bot; run dominoes register")
    return me | client.request("PATCH", route("bots", me["name"]), settings) if settings else me


@contextmanager
def _stopping_gently(session: Session) -> Iterator[None]:
    def on_signal(number: int, frame: object) -> None:
        if session.winding_down:
            raise SystemExit(128 + number)
        session.wind_down()

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
