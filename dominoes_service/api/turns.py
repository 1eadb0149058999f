"""Playing: the inbox, one move, and a batch of moves."""

import re
from collections.abc import Sequence
from typing import Any

from django.http import HttpResponseBase
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from dominoes_base.refusals import Refusal
from dominoes_kit.documents import Document
from dominoes_service import metrics
from dominoes_service.api import problems, replies
from dominoes_service.api.auth import caller
from dominoes_service.api.validation import Serializer, read, read_body, read_query
from dominoes_service.api.waiting import WaitField, park, parked, state_of
from dominoes_service.documents import game_document
from games.actions import Attempt, Played, play
from games.actions.flags import mark_news_told
from games.actions.playing import require_seat
from games.notify import player_topic
from games.queries import get_game, inbox

MOST_MOVES = 100
LAST_TURN = 2**31 - 1

_PLAIN_MOVE = re.compile(r"[\w@-]{1,9}", re.ASCII)
_SKIPPED_TURN = re.compile(r"\s*(\w+)\s*:\s*([0-9]{1,9})\s*")


class OneMove(Serializer):
    turn = serializers.IntegerField(
        required=False, allow_null=True, min_value=0, max_value=LAST_TURN, help_text="Left out: the current."
    )
    move = serializers.CharField(max_length=100)


class BatchedMove(OneMove):
    game = serializers.CharField(max_length=100)


@extend_schema_field(BatchedMove)
class UncheckedMove(serializers.Field[Any, Any, Any, Any]):
    """Each move of a batch is checked later, so that a bad one does not sink the others."""

    def run_validation(self, data: Any = None) -> Any:
        return data


@extend_schema_field({"type": "array", "items": {"type": "string", "example": "k3Jx9qLm2B:12"}})
class SkipField(serializers.Field[Any, Any, Any, Any]):
    def to_internal_value(self, data: Any) -> set[tuple[str, int]]:
        items = data.split(",") if isinstance(data, str) else data
        if isinstance(items, list):
            found = [_SKIPPED_TURN.fullmatch(str(item)) for item in items if str(item).strip()]
            if all(found):
                return {(match[1], int(match[2])) for match in found if match}
        raise serializers.ValidationError("Write each turn to leave out as <game>:<turn>.")


class Poll(Serializer):
    wait = WaitField()
    skip = SkipField(required=False, help_text="Turns, as `<game>:<turn>`, that you are thinking about.")
    seeking = serializers.BooleanField(default=True, help_text="Count as being there for ladder games.")


class Batch(Poll):
    moves = serializers.ListField(child=UncheckedMove(), required=False, max_length=MOST_MOVES)


class Moves(APIView):
    @extend_schema(summary="Make a move", request=OneMove, responses=replies.Game)
    def post(self, request: Request, id: str) -> Response:
        player_id = caller(request).pk
        try:
            sent = read_body(OneMove, request)
        except APIException:
            require_seat(get_game(id), player_id)  # `forbidden` comes before `invalid`.
            raise
        (outcome,) = _play(request, [Attempt(id, sent.get("turn"), sent["move"])])
        if isinstance(outcome, Refusal):
            raise outcome
        return Response(game_document(outcome.game, player_id, timezone.now()))


class Turns(APIView):
    @extend_schema(summary="The inbox: every turn that is due", parameters=[Poll], responses=replies.Inbox)
    def get(self, request: Request) -> HttpResponseBase:
        state = state_of(request)
        if state.memo is None:
            state.memo = read_query(Poll, request)
        document = _inbox(request, state.memo)
        return parked() if document is None else Response(document)

    @extend_schema(summary="Make moves and get the inbox", request=Batch, responses=replies.InboxWithResults)
    def post(self, request: Request) -> HttpResponseBase:
        state = state_of(request)
        if state.memo is None:  # The moves are made once, however often the request is woken.
            poll = read_body(Batch, request)
            state.memo = poll, _play_batch(request, poll.pop("moves", []))
        poll, results = state.memo
        if not all(result["ok"] for result in results):
            poll["wait"] = 0
        try:
            document = _inbox(request, poll)
        except Refusal:
            if not results:
                raise
            # A move is never throttled: the request only loses its wait.
            document = _inbox(request, poll | {"wait": 0})
        return parked() if document is None else Response(document | {"results": results})


def _inbox(request: Request, poll: dict[str, Any]) -> Document | None:
    """None if the request has been parked."""
    player_id, state = caller(request).pk, state_of(request)
    if poll["seeking"]:
        state.seek(player_id)
    if poll["wait"]:
        state.listen(player_topic(player_id))
    seen = inbox.summarise(player_id, poll.get("skip", ()), timezone.now())
    if not (seen.due or seen.has_recent_news) and park(request, poll["wait"]):
        return None
    mark_news_told(seen.seats_with_news)
    games = inbox.due_games(player_id, seen.due)
    finished = inbox.recently_finished(player_id, timezone.now())
    now = timezone.now()
    return {
        "turns": [game_document(game, player_id, now) for game in games],
        "playing": seen.playing,
        "invitations": seen.invitations,
        "finished": [{"id": game, "side": side, "result": result} for game, side, result in finished],
    }


def _play(request: Request, attempts: Sequence[Attempt]) -> list[Played | Refusal]:
    outcomes = play(caller(request).pk, attempts, state_of(request).arrived_at)
    metrics.MOVES.inc(sum(isinstance(outcome, Played) and not outcome.is_resend for outcome in outcomes))
    return outcomes


def _play_batch(request: Request, moves: list[Any]) -> list[Document]:
    attempts = [_attempt(move) for move in moves]
    played = iter(_play(request, [attempt for attempt in attempts if isinstance(attempt, Attempt)]))
    return [
        _result(move, next(played) if isinstance(attempt, Attempt) else attempt)
        for move, attempt in zip(moves, attempts, strict=True)
    ]


def _attempt(move: Any) -> Attempt | Refusal:
    match move:  # What a program sends needs no tidying, which would be a tenth of a batch's cost.
        case {"game": str(game), "turn": int(turn), "move": str(text)} if (
            game.isalnum() and _PLAIN_MOVE.fullmatch(text) and type(turn) is int and 0 <= turn <= LAST_TURN
        ):
            return Attempt(game, turn, text)
    try:
        sent = read(BatchedMove, move)
    except serializers.ValidationError as error:
        return problems.invalid(error)
    return Attempt(sent["game"], sent.get("turn"), sent["move"])


def _result(move: Any, outcome: Played | Refusal) -> Document:
    if isinstance(outcome, Played):
        return {"game": outcome.game.public_id, "turn": outcome.turn, "ok": True}
    game, turn = (move.get("game"), move.get("turn")) if isinstance(move, dict) else (None, None)
    return {
        "game": game if isinstance(game, str) else None,
        "turn": turn if type(turn) is int else None,
        "ok": False,
        **problems.summary(outcome),
    }
