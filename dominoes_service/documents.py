"""Games as JSON. Each is built from what its reader may know, never by taking secrets out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from dominoes_kit import engine
from games.models import Game, Hand, Move
from games.organisers import Organiser
from games.queries import with_seats

RECORD_FORMAT = 1
EXPORT_CHUNK = 25

Document = dict[str, Any]


def game_document(game: Game, player_id: int | None, now: datetime) -> Document:
    document = _outline(game, now)
    document["view"] = _view(game, player_id)
    return document


def record_document(game: Game) -> Document:
    return _records([game])[0]


def records_in_chunks(games: QuerySet[Game]) -> Iterator[list[Document]]:
    """Oldest first. Each chunk is its own query, so no cursor or transaction is held between them."""
    last = 0
    while chunk := with_seats(games.filter(pk__gt=last).order_by("pk")[:EXPORT_CHUNK]):
        yield _records(chunk)
        last = chunk[-1].pk


def _outline(game: Game, now: datetime) -> Document:
    time_left = game.time_left(now)
    return {
        "id": game.public_id,
        "status": game.status,
        "variant": game.variant,
        "options": game.options,
        "players": [seat.name or None for seat in sorted(game.seating, key=attrgetter("listed"))],
        "seats": [
            {
                "player": seat.name or None,
                "side": seat.side,
                "bank": round(seat.bank, 3),
                "strikes": seat.strikes,
                "forfeited": seat.forfeited,
                "taken": seat.taken,
                "version": seat.version,
            }
            for seat in game.seating
        ],
        "clock": {"turn": game.turn_seconds, "bank": game.bank_seconds, "strikes": game.strike_limit},
        "auto": game.auto,
        "commitment": game.commitment,
        "seed": game.seed if game.is_over else None,
        "turn": game.turn,
        "time_left": None if time_left is None else round(time_left, 3),
        "result": game.result,
        "rated": not game.unrated_reason,
        "unrated_reason": game.unrated_reason or None,
        **Organiser.of(game.organiser)._asdict(),
        "created_at": game.created_at,
        "started_at": game.started_at,
        "finished_at": game.finished_at,
    }


def _view(game: Game, player_id: int | None) -> Document | None:
    if game.started_at is None:
        return None
    seat = game.seat_of(player_id)
    view = engine.view_to_json(engine.view(game.state, seat.number if seat else None))
    if game.status == Game.Status.ABORTED:
        view.update(to_move=None, legal_moves=[])
    return view


def _records(games: Sequence[Game]) -> list[Document]:
    """Hands and moves made since the games were read are left out, so a record is of one moment."""
    hands = {(hand.game_id, hand.number): hand for hand in Hand.objects.filter(game__in=games)}
    moves = defaultdict(list)
    found = Move.objects.filter(game__in=games).order_by("game", "turn")
    for game_id, number, *move in found.values_list("game", "hand_number", *_MOVE_KEYS):
        moves[game_id, number].append(dict(zip(_MOVE_KEYS, move, strict=True)))
    now = timezone.now()
    return [
        {
            "format": RECORD_FORMAT,
            **_outline(game, now),
            "forfeits": _forfeits(game),
            "hands": [
                _hand(game, number, hands.get((game.pk, number)), moves[game.pk, number])
                for number in range(1, game.state.hand_number + 1 if game.started_at else 1)
            ],
        }
        for game in games
    ]


_MOVE_KEYS = ("turn", "seat", "move", "tile", "points", "by")


def _hand(game: Game, number: int, ended: Hand | None, moves: list[Document]) -> Document:
    if number == game.state.hand_number and game.result is None:
        ended = None
    deal = ended.deal if ended else None
    if deal is None and game.is_over:  # An abort cut this hand short, and has made the seed public.
        deal = engine.deal_to_json(game.rules, bytes.fromhex(game.seed), number)
    return {
        "number": number,
        "deal": deal,
        "moves": [
            move | {"tile": (move["tile"] or None) if deal or move["move"] == "flip" else None}
            for move in moves
            if move["turn"] < game.turn
        ],
        "result": ended.result if ended else None,
    }


def _forfeits(game: Game) -> list[Document]:
    by_side = {seat.side: seat for seat in game.seating}
    return [
        {"turn": by_side[side].forfeit_turn, "side": side, "cause": by_side[side].forfeit_cause}
        for side in (game.state.forfeited if game.started_at else ())
    ]
