from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dominoes_kit import engine
from dominoes_kit.ratings.elo import ANCHOR_RATING
from dominoes_service.web.drawing.charts import intervals
from dominoes_service.web.views.visitors import site_address
from games.queries import list_games, with_seats
from ladders import queries
from ladders.elo import ANCHOR_NAME

PAGE_SIZE = 50
LEADERS = 3
RECENT_GAMES = 5


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    ladders = [
        (ladder, queries.top(ladder, LEADERS)) for ladder in queries.busiest_first(queries.list_ladders())
    ]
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
