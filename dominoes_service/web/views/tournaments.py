from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts.models import User
from accounts.queries import bots_of
from dominoes_service.web.drawing import brackets
from dominoes_service.web.views.errors import flashing_refusals
from dominoes_service.web.views.games import own_games
from dominoes_service.web.views.visitors import account_of, signed_in_post, site_address
from tournaments import actions, queries
from tournaments.models import Tournament

PAGE_SIZE = 30
LOG_ENTRIES = 20
MOST_IN_A_SQUARE_TABLE = 32


@require_safe
def listing(request: HttpRequest) -> HttpResponse:
    pages = Paginator(queries.list_tournaments(), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "web/tournaments/list.html", {"pages": pages})


@require_safe
def page(request: HttpRequest, slug: str) -> HttpResponse:
    tournament = queries.get_tournament(slug)
    report = queries.tournament_report(tournament)
    context = {
        "event": report,
        "log": queries.log_of(tournament)[:LOG_ENTRIES],
        "site_address": site_address(request),
    }
    if report["rounds"]:
        context |= _results(tournament, report, request.GET.get("round"))
    if isinstance(request.user, User):
        names = [request.user.username, *(bot.name for bot in bots_of(request.user))]
        context["own_players"] = names
        context["own_games"] = [game for game in own_games(request) if game.organiser == tournament.organiser]
        context["own_entrants"] = [
            entrant
            for entrant in report["entrants"]
            if entrant["status"] in ("active", "proposed") and set(entrant["players"]) & set(names)
        ]
    return render(request, "web/tournaments/page.html", context)


@signed_in_post
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    with flashing_refusals(request):
        players = request.POST.getlist("player")
        entrant, _ = actions.enter(account_of(request).person, slug, players, request.POST.get("name", ""))
        if entrant.awaiting:
            messages.success(request, f"{entrant.awaiting.name} now has to enter the same pair.")
        else:
            messages.success(request, f"{entrant.name} is entered.")
    return redirect("web:tournament", slug)


@signed_in_post
def withdraw(request: HttpRequest, slug: str) -> HttpResponse:
    with flashing_refusals(request):
        actions.withdraw(account_of(request).person, slug, request.POST.get("name", ""))
    return redirect("web:tournament", slug)


def _results(tournament: Tournament, report: dict[str, Any], asked_round: str | None) -> dict[str, Any]:
    rounds = {str(each["number"]): each for each in report["rounds"]}
    matches = [match for each in report["rounds"] for match in each["matches"]]
    standings = queries.standings_report(tournament)
    waits = {wait["match"]: wait for wait in queries.waiting_report(tournament)}
    for match in matches:
        match["wait"] = waits.get(match["id"])
    context = {"standings": standings, "shown_round": rounds.get(asked_round or "", report["rounds"][-1])}
    if tournament.system.eliminates:
        return context | {
            "tree": brackets.tree(matches, len(standings)),
            "losers": brackets.columns(matches, "losers"),
            "final": brackets.columns(matches, "final"),
        }
    is_square = not tournament.system.pairs_by_results and len(standings) <= MOST_IN_A_SQUARE_TABLE
    cells = brackets.cross_table(standings, matches, None if is_square else len(rounds))
    for row, its_cells in zip(standings, cells, strict=True):
        row["cells"] = its_cells
        row["tie_breaks"] = [row[name] for name in report["tie_breaks"]]
    return context | {"is_square": is_square}
