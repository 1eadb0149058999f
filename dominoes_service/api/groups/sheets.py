"""A group's files for a spreadsheet. They have real names, so they are only for its organisers."""

from collections.abc import Iterable, Mapping, Sequence

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.groups.password_links import links_of
from accounts.groups.queries import by_username, members_of
from accounts.models import Group, Membership
from dominoes_base.spreadsheets import CSV, write_csv
from dominoes_service.group_results import Event, Result, events_of, progress_of

_WHO = ("username", "real_name", "student_id")
_FIGURES = {
    "ladder": ("bot", "version", "rank", "rating", "games"),
    "tournament": ("bot", "version", "rank", "points", "status"),
}
_BEATS = {True: "yes", False: "no", None: None}


def results_download(group: Group) -> HttpResponse:
    events, rows = events_of(group), []
    for progress in progress_of(members_of(group), events):
        rows.append(row := _who(progress.member))
        for event, result in zip(events, progress.results, strict=True):
            row |= _cells(event, result)
    columns = [*_WHO, *(column for event in events for column in _cells(event, None))]
    return _download(f"{group.slug}-results.csv", columns, rows)


def links_download(request: Request, group: Group) -> HttpResponse:
    links = links_of(group)
    rows = [
        _who(member)
        | {
            "password_link": request.build_absolute_uri(link.path),
            "expires_utc": f"{link.expires_at:%Y-%m-%d %H:%M}",
        }
        for member in by_username(members_of(group))
        if (link := links.get(member.user_id))
    ]
    return _download(f"{group.slug}-password-links.csv", [*_WHO, "password_link", "expires_utc"], rows)


def _who(member: Membership) -> dict[str, object]:
    return dict(zip(_WHO, (member.user.username, member.real_name, member.student_id), strict=True))


def _cells(event: Event, result: Result | None) -> dict[str, object]:
    """A ladder and a tournament may share a slug, and no slug has a dot."""
    cells = {figure: result and getattr(result, figure) for figure in _FIGURES[event.kind]}
    cells |= {f"beats.{name}": result and _BEATS[result.beats[name]] for name in event.baselines}
    return {f"{event.kind}.{event.slug}.{figure}": value for figure, value in cells.items()}


def _download(name: str, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(write_csv(columns, [rows]), content_type=CSV, headers=headers)
