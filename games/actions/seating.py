"""Making games and filling their seats."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from accounts import limits
from accounts.actions import lock_players, refuse_banned
from accounts.models import Player
from accounts.names import HOUSE_PREFIX, name_key
from accounts.queries import why_unavailable
from accounts.refusals import Refusal
from dominoes_kit import engine
from dominoes_kit.bots import SEARCHERS
from games.actions.ledger import Ledger, changing
from games.clocks import BOT_CLOCK, PERSON_CLOCK
from games.models import MAX_SEATS, Game, Reservation, Seat
from games.queries import room_of

WAIT_FOR_PLAYERS = timedelta(days=1)

_SEATING_FIELDS = ("number", "side", "player_id", "name", "kind", "version", "taken", "bank", "news")


class Booking(NamedTuple):
    """A game that an organiser wants, with the players' ids in seat order."""

    rules: engine.Rules
    players: Sequence[int]
    organiser: str
    clock: Mapping[str, float] | None = None


def checked_rules(variant: str, table_size: int, options: Mapping[str, Any] | None) -> engine.Rules:
    try:
        return engine.make_rules(variant, table_size, options)
    except engine.InvalidRules as error:
        raise Refusal.invalid(error.errors) from None


def create_game(
    caller: Player,
    variant: str,
    players: Sequence[str | None],
    options: Mapping[str, Any] | None = None,
    clock: Mapping[str, float] | None = None,
    auto: bool = True,
) -> Game:
    """A friendly game. A name that the caller cannot speak for is invited, and None is an open seat."""
    refuse_banned(caller)
    rules = checked_rules(variant, len(players), options)
    listed = _named_players(players)

    def speaks_for(player: Player) -> bool:
        owns = caller.kind == Player.Kind.PERSON and player.owner_id == caller.owner_id
        return owns or player == caller or player.kind == Player.Kind.HOUSE

    with transaction.atomic():
        seated = _claim_room([player for player in listed if player and speaks_for(player)])
        _check_limits(caller, listed, seated)
        game = _draft_game(rules, listed, seated, clock, auto=auto, creator_id=caller.owner_id)
        _add_games([game])
        return game


@transaction.atomic
def arrange_game(
    rules: engine.Rules,
    players: Sequence[Player],
    *,
    organiser: str,
    unrated_reason: str = "",
    clock: Mapping[str, float] | None = None,
) -> Game:
    """Seat these players at once and start, or refuse with `at_capacity` or `forbidden`.

    To arrange several games in one transaction, first lock all their players with `lock_players`.
    """
    seated = _claim_room(players, organiser)
    game = _draft_game(rules, players, seated, clock, organiser=organiser, unrated_reason=unrated_reason)
    _add_games([game])
    return game


@transaction.atomic
def arrange_games(bookings: Sequence[Booking]) -> list[Game | None]:
    """Start many rated games in a fixed number of queries. None for each that a player cannot play now.

    They take no reserved seat, whoever holds it.
    """
    wanted = Player.objects.filter(pk__in={pk for booking in bookings for pk in booking.players})
    players = _locked(list(wanted))
    room = room_of(players.values())
    games: list[Game | None] = []
    for rules, ids, organiser, clock in bookings:
        if all(room[pk] and players[pk].may_play for pk in ids):
            room.update({pk: room[pk] - 1 for pk in ids})
            listed = [players[pk] for pk in ids]
            games.append(_draft_game(rules, listed, players, clock, organiser=organiser, unrated_reason=""))
        else:
            games.append(None)
    _add_games([game for game in games if game])
    return games


@transaction.atomic
def join(public_id: str, player: Player) -> Game:
    """Take the seat that the player is invited to, or else an open one. Joining twice is harmless."""
    (player,) = lock_players([player.pk])
    with changing(public_id) as ledger:
        game = ledger.game(public_id)
        seat = game.seat_of(player.pk) or next((seat for seat in game.seating if not seat.player_id), None)
        if seat and seat.taken and game.status != Game.Status.ABORTED:
            return game
        if game.status != Game.Status.WAITING:
            raise Refusal("wrong_state", f"This game is {game.status}. Only a waiting one can be joined.")
        if seat is None:
            raise Refusal("forbidden", "This game has no open seat, and you are not invited to it.")
        _claim_room([player])
        _assign(seat, player, taken=True)
        _set_clock(game, game.seating)
        game.save(update_fields=["turn_seconds", "bank_seconds", "strike_limit"])
        Seat.objects.bulk_update(game.seating, _SEATING_FIELDS)
        _start_if_full(ledger, game)
        return game


def reserve_seats(organiser: str, player_ids: Collection[int]) -> None:
    """Keep one seat of each player's capacity from everyone else's new games."""
    reservations = [Reservation(player_id=pk, organiser=organiser) for pk in sorted(player_ids)]
    Reservation.objects.bulk_create(reservations, ignore_conflicts=True)


def release_seats(organiser: str, player_ids: Collection[int] | None = None) -> None:
    held = Reservation.objects.filter(organiser=organiser)
    (held if player_ids is None else held.filter(player__in=player_ids)).delete()


def _named_players(names: Sequence[str | None]) -> list[Player | None]:
    known = Player.objects.in_bulk([name_key(name) for name in names if name], field_name="name_key")
    listed: list[Player | None] = []
    errors = []
    for name in names:
        player = known.get(name_key(name or ""))
        if name is not None and (why := why_unavailable(name, player)):
            errors.append(why)
        elif player and player in listed and player.kind != Player.Kind.HOUSE:
            errors.append(f"{player.name} is listed twice. Only a house bot may fill several seats.")
        listed.append(player)
    if errors:
        raise Refusal.invalid({"players": errors})
    return listed


def _locked(players: Collection[Player]) -> dict[int, Player]:
    """The players as they are now, by id. Nobody else can seat them, or change their versions, meanwhile."""
    # House bots have no capacity, and locking them would put all their games in one line.
    locked = lock_players([player.pk for player in players if player.kind != Player.Kind.HOUSE])
    return {player.pk: player for player in (*players, *locked)}


def _claim_room(players: Collection[Player], organiser: str = "") -> dict[int, Player]:
    """Lock the players, and refuse if one has no room."""
    locked = _locked(players)
    room = room_of(locked.values(), organiser)
    for player in locked.values():
        if not player.may_play:
            raise Refusal("forbidden", f"{player.name} is {'banned' if player.banned else 'deleted'}.")
        if not room[player.pk]:
            raise Refusal(
                "at_capacity",
                f"{player.name} has no room: its capacity of {player.capacity} is in use, or kept for an "
                "event that it is in. Wait for a game to end, or raise the capacity.",
            )
    return locked


def _check_limits(caller: Player, listed: Sequence[Player | None], seated: Collection[int]) -> None:
    account = caller.owner_id
    # This locks the account's counter, so the counts below cannot race.
    limits.NEW_GAMES.spend(account)
    live = Game.objects.filter(creator=account, finished_at=None)
    players = [player for player in listed if player]
    if len(players) < len(listed) or any(player.pk not in seated for player in players):
        lapses = list(live.filter(status=Game.Status.WAITING).values_list("deadline", flat=True))
        first = min(filter(None, lapses), default=timezone.now())
        limits.WAITING_GAMES.check(len(lapses), frees_in=(first - timezone.now()).total_seconds() + 1)
    if all(player.kind != Player.Kind.BOT for player in players):
        limits.BOTLESS_GAMES.check(live.exclude(seats__kind=Player.Kind.BOT).count())
    if any(player.name in {HOUSE_PREFIX + name for name in SEARCHERS} for player in players):
        limits.THINKING.check(account)


def _draft_game(
    rules: engine.Rules,
    listed: Sequence[Player | None],
    seated: Mapping[int, Player],
    clock: Mapping[str, float] | None,
    **fields: Any,
) -> Game:
    seed = secrets.token_bytes(32)
    game = Game(
        variant=rules.variant,
        options=dict(rules.options),
        table_size=rules.players,
        seed=seed.hex(),
        commitment=engine.commitment(seed),
        asked_clock=dict(clock or {}),
        deadline=timezone.now() + WAIT_FOR_PLAYERS,
        **fields,
    )
    seats = [Seat(game=game, listed=n, number=n, side=rules.side_of(n)) for n in range(len(listed))]
    for seat, player in zip(seats, listed, strict=True):
        if player:
            _assign(seat, seated.get(player.pk, player), taken=player.pk in seated)
    _set_clock(game, seats)
    game.rules, game.seating = rules, seats
    return game


def _add_games(games: Sequence[Game]) -> None:
    full = [game for game in games if _is_full(game)]
    for game in full:
        _draw_seats(game)
    Game.objects.bulk_create(games)
    Seat.objects.bulk_create(seat for game in games for seat in game.seating)
    ledger = Ledger(games)
    for game in games:
        ledger.touch(game)
    for game in full:
        ledger.start(game)
    ledger.write()


def _assign(seat: Seat, player: Player, taken: bool) -> None:
    seat.player_id, seat.name, seat.kind, seat.version = player.pk, player.name, player.kind, player.version
    seat.taken, seat.news = taken, not taken


def _set_clock(game: Game, seats: Sequence[Seat]) -> None:
    usual = PERSON_CLOCK if any(seat.kind == Player.Kind.PERSON for seat in seats) else BOT_CLOCK
    clock = asdict(usual) | game.asked_clock
    game.turn_seconds, game.bank_seconds, game.strike_limit = clock["turn"], clock["bank"], clock["strikes"]
    for seat in seats:
        seat.bank = game.bank_seconds


def _is_full(game: Game) -> bool:
    return all(seat.taken for seat in game.seating)


def _draw_seats(game: Game) -> None:
    game.seating = [
        game.seating[listed] for listed in engine.seat_order(game.rules, bytes.fromhex(game.seed))
    ]
    for number, seat in enumerate(game.seating):
        seat.number, seat.side = number, game.rules.side_of(number)


def _start_if_full(ledger: Ledger, game: Game) -> None:
    ledger.touch(game)
    if not _is_full(game):
        return
    _draw_seats(game)
    # A game counts for the version that starts it, which may be newer than the one that sat down.
    versions: dict[int | None, str] = dict(game.seats.values_list("player", "player__version"))
    for seat in game.seating:
        seat.version = versions[seat.player_id]
    game.seats.update(number=F("number") + MAX_SEATS)  # Out of the way: numbers are unique row by row.
    Seat.objects.bulk_update(game.seating, _SEATING_FIELDS)
    ledger.start(game)
