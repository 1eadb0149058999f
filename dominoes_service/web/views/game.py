"""One game: watching it, playing in it, and its replay."""

import re
from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from dominoes_service.web import frames
from dominoes_service.web.forms.new_game import query_for_rematch
from dominoes_service.web.game_page import GamePage
from dominoes_service.web.views.errors import flashing_refusals
from dominoes_service.web.views.visitors import account_of, person_of, signed_in_post, site_address
from games import actions
from games.models import Game
from games.organisers import Organiser
from games.queries import get_game

SEAT_ACTIONS = {"join": actions.join, "decline": actions.decline, "resign": actions.resign}
_MOMENT = re.compile(r"([1-9][0-9]{0,5})\.([0-9]{1,6})")


@require_safe
@never_cache
def page(request: HttpRequest, game_id: str) -> HttpResponse:
    return render(request, "web/game/page.html", _context(request, get_game(game_id)))


@require_safe
@never_cache
def fragment(request: HttpRequest, game_id: str) -> HttpResponse:
    context = _context(request, get_game(game_id))
    return render(request, context["frame_template"], context)


@signed_in_post
def act(request: HttpRequest, game_id: str, action: str) -> HttpResponse:
    with flashing_refusals(request):
        SEAT_ACTIONS[action](game_id, account_of(request).person)
    return redirect("web:game", game_id)


def _context(request: HttpRequest, game: Game) -> dict[str, Any]:
    person = person_of(request)
    seat = game.seat_of(person.pk) if person else None
    context = {"game": game, "own_seat": seat, "organiser": Organiser.of(game.organiser)}
    if not game.position:
        return context | {
            "frame_template": "web/game/waiting.html",
            "site_address": site_address(request),
            "seats_taken": sum(other.taken for other in game.seating),
            "has_open_seat": any(other.player_id is None for other in game.seating),
            "is_maker": person and person.owner_id == game.creator_id,
        }
    frame = _frame_asked_for(request, game, seat.number if seat else None)
    return context | {
        "frame_template": "web/game/frame.html",
        "frame": frame,
        "view": frame.view,
        "page": GamePage(game, frame),
        "rematch": query_for_rematch(game) if seat else "",
    }


def _frame_asked_for(request: HttpRequest, game: Game, seat: int | None) -> frames.Frame:
    query = request.GET
    if "after" in query:
        return frames.frame_after(game, seat, _moment(query["after"]))
    if "watch" in query:
        return frames.first_frame(game, seat)
    if game.is_over and ("hand" in query or "move" in query):
        return frames.replay_frame(game, seat, _moment(f"{query.get('hand', 1)}.{query.get('move', 0)}"))
    return frames.latest_frame(game, seat)


def _moment(text: str) -> frames.Moment:
    if match := _MOMENT.fullmatch(text):
        return frames.Moment(int(match[1]), int(match[2]))
    raise BadRequest("A hand is counted from 1, and a move from 0.")
