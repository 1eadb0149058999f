from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from dominoes_kit import engine
from dominoes_kit.ratings.elo import ANCHOR_RATING
from dominoes_service.web.drawing.charts import intervals
from dominoes_service.web.views.errors import flashing_refusals
from dominoes_service.web.views.games import own_games
from dominoes_service.web.views.visitors import account_of, site_address
from games.models import Game
from games.queries import list_games, with_seats
from ladders import actions, queries
from ladders.elo import ANCHOR_NAME

PAGE_SIZE = 50
LEADERS = 3
RECENT_GAMES = 5


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    ladders = [(ladder, queries.top(ladder, LEADERS)) for ladder in queries.list_ladders()]
    ladders.sort(key=lambda listed: not listed[1])  # Those with players come first.
    return render(request, "web/ladders/list.html", {"ladders": ladders})


@require_safe
def page(request: HttpRequest, slug: str) -> HttpResponse:
    ladder = queries.get_ladder(slug)
    shown = Paginator(queries.standings(ladder), PAGE_SIZE).get_page(request.GET.get("page"))
    ratings = queries.ranked(ladder, list(shown))
    context = {
        "ladder": ladder,
        "variant": engine.VARIANTS[ladder.variant],
        "pages": shown,
        "rows": list(zip(ratings, intervals(ratings), strict=True)),
        "games": with_seats(list_games(organiser=ladder.organiser)[:RECENT_GAMES]),
        "site_address": site_address(request),
        "anchor": {"name": ANCHOR_NAME, "rating": ANCHOR_RATING},
    }
    return render(request, "web/ladders/page.html", context)


@login_required(login_url="web:sign-up")
def seek(request: HttpRequest, slug: str) -> HttpResponse:
    """A person waits here for a rated game, having entered the ladder with a POST."""
    ladder, person = queries.get_ladder(slug), account_of(request).person
    entries = queries.entries_of([person])
    # A poll asks for a game on every ladder that the player is on, and this page promises one ladder's.
    elsewhere = [entry.ladder for entry in entries if entry.ladder != ladder]
    if "stop" in request.POST:
        # The last poll counts for some seconds more, and would get them a game that they never saw.
        actions.leave(ladder, person)
        return redirect("web:seek", ladder.slug)
    if request.method == "POST":
        with flashing_refusals(request):
            actions.enter(ladder, person)
            for other in elsewhere:
                actions.leave(other, person)
            return redirect("web:seek", ladder.slug)
        return redirect("web:ladder", ladder.slug)
    playing = [game for game in own_games(request) if game.status == Game.Status.PLAYING]
    if unfinished := [game for game in playing if game.organiser == ladder.organiser]:
        return redirect("web:game", unfinished[0].public_id)
    is_entered = not elsewhere and any(not entry.paused_reason for entry in entries)
    is_seeking = ladder.status == ladder.Status.OPEN and is_entered
    context = {"ladder": ladder, "playing": playing, "is_seeking": is_seeking}
    return render(request, "web/ladders/seek.html", context)
