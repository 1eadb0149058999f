"""The director's desk: one page that shows a tournament, and a form for each thing that can be done to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header

from accounts.models import Player, User
from dominoes_base.refusals import Refusal
from tournaments import actions, queries
from tournaments.admin import forms as desk_forms
from tournaments.models import Tournament

LOG_ENTRIES_SHOWN = 200


@dataclass(frozen=True)
class DeskAction:
    """`action` takes the director, the slug, the address's `subject` if it has one, and the form's fields."""

    label: str
    action: Callable[..., object]
    form: type[forms.Form] = forms.Form
    subject: str = ""
    warning: str = ""


DESK_ACTIONS = {
    "start": DeskAction("Start", actions.start, warning="Entries close and the seeds are fixed."),
    "pause": DeskAction("Pause", actions.pause, desk_forms.RemarkForm, warning="Games in progress go on."),
    "resume": DeskAction("Resume", actions.resume, desk_forms.RemarkForm),
    "cancel": DeskAction(
        "Cancel the tournament",
        actions.cancel,
        desk_forms.RemarkForm,
        warning="Games in progress are aborted. This cannot be undone.",
    ),
    "enter": DeskAction("Add an entrant", actions.enter, desk_forms.EntryForm),
    "import": DeskAction("Import entrants", actions.import_entrants, desk_forms.ImportForm),
    "invite": DeskAction("Invite players", actions.invite, desk_forms.InvitationForm),
    "uninvite": DeskAction("Take back the invitation", actions.uninvite, subject="player"),
    "seed": DeskAction("Seed by hand", actions.set_seeds, desk_forms.SeedsForm),
    "withdraw": DeskAction("Withdraw", actions.withdraw, desk_forms.RemarkForm, "entrant"),
    "disqualify": DeskAction("Disqualify", actions.disqualify, desk_forms.ReasonForm, "entrant"),
    "correct": DeskAction("Correct the result", actions.correct_match, desk_forms.CorrectionForm, "match"),
    "replay": DeskAction("Replay the match", actions.replay_match, desk_forms.ReplayForm, "match"),
}
BUTTONS_BY_STATUS: dict[str, tuple[str, ...]] = {
    Tournament.Status.OPEN: ("enter", "import", "invite", "seed", "start", "cancel"),
    Tournament.Status.RUNNING: ("pause", "cancel"),
    Tournament.Status.PAUSED: ("resume", "cancel"),
}


def director(request: HttpRequest) -> Player:
    if not (isinstance(request.user, User) and queries.may_direct(request.user)):
        raise PermissionDenied
    return request.user.person


def desk_url(tournament: Tournament) -> str:
    return reverse("admin:tournament-desk", args=[tournament.pk])


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    tournament = _directed(request, pk)
    return _page(
        request,
        "desk",
        tournament,
        title=tournament.name,
        report=queries.tournament_report(tournament),
        acts={name: DESK_ACTIONS[name].label for name in BUTTONS_BY_STATUS.get(tournament.status, ())},
        waiting=queries.waiting_report(tournament),
        standings=queries.standings_report(tournament),
        invited=tournament.invited.order_by("name_key"),
        log=queries.log_of(tournament)[:LOG_ENTRIES_SHOWN],
    )


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    tournament = _directed(request, pk)
    try:
        pairings = queries.preview_report(tournament)
    except Refusal as refusal:
        messages.error(request, refusal.detail)
        return redirect(desk_url(tournament))
    return _page(request, "preview", tournament, title="Preview the pairings", preview=pairings)


def export(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    tournament = _directed(request, pk)
    table, _, extension = name.partition(".")
    if table not in queries.EXPORTS or extension not in ("csv", "json"):
        raise Http404
    as_json, as_csv = queries.EXPORTS[table]
    response = (
        HttpResponse(as_csv(tournament), content_type="text/csv; charset=utf-8")
        if extension == "csv"
        else JsonResponse({"results": as_json(tournament)})
    )
    response["Content-Disposition"] = content_disposition_header(True, f"{tournament.slug}-{name}") or ""
    return response


def act(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    tournament = _directed(request, pk)
    if name not in DESK_ACTIONS:
        raise Http404
    chosen = DESK_ACTIONS[name]
    subject = request.GET.get(chosen.subject, "")
    try:
        about = str(queries.get_match(tournament, subject)) if chosen.subject == "match" else subject
    except Refusal:
        raise Http404 from None
    if request.method != "POST":
        initial = {"entrants": _seed_list(tournament)} if name == "seed" else {}
        form = chosen.form(initial=initial)
    elif (form := chosen.form(request.POST, request.FILES)).is_valid():
        subjects = [subject] if chosen.subject else []
        try:
            chosen.action(director(request), tournament.slug, *subjects, **form.cleaned_data)
        except Refusal as refusal:
            desk_forms.show_refusal(form, refusal)
        else:
            messages.success(request, f"{chosen.label}: done.")
            return redirect(desk_url(tournament))
    return _page(request, "act", tournament, title=chosen.label, subtitle=about, act=chosen, form=form)


def _seed_list(tournament: Tournament) -> str:
    return "\n".join(entrant.name for entrant in queries.seed_for_start(tournament).entrants.values())


def _directed(request: HttpRequest, pk: int) -> Tournament:
    director(request)
    return get_object_or_404(Tournament, pk=pk)


def _page(request: HttpRequest, template: str, tournament: Tournament, **context: Any) -> HttpResponse:
    context |= admin.site.each_context(request) | {"tournament": tournament}
    return render(request, f"admin/tournaments/tournament/{template}.html", context)
