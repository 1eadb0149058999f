"""What a route reads must not grow faster than its reply."""

import csv
import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.api import signed_in
from tests.tournaments.filling import fill
from tournaments.queries import pages, results

API = "/api/v1/tournaments"


def cost(client, path):
    """How many queries a request makes, and how many rows they give."""
    with CaptureQueriesContext(connection) as captured:
        assert client.get(path).status_code == 200
    statements = [query["sql"] for query in captured.captured_queries if query["sql"].startswith("SELECT")]
    with connection.cursor() as cursor:
        return len(statements), sum(len(cursor.execute(statement).fetchall()) for statement in statements)


def pages_of(tournament):
    return [tournament.get_absolute_url(), f"/admin/tournaments/tournament/{tournament.pk}/desk/"]


def summaries_of(tournament):
    rest = ["?brief=true", "/standings", "/standings.csv", "/entrants", "/waiting", "/log"]
    return [f"{API}/{tournament.slug}{each}" for each in rest]


@pytest.mark.any_database
def test_longer_matches_cost_a_page_or_a_summary_nothing(director):
    admin = signed_in(director)
    short, long = (fill(f"cup{games}", "round-robin", 4, 3, games) for games in (13, 40))
    for one, other in zip(*(pages_of(each) + summaries_of(each) for each in (short, long)), strict=True):
        assert cost(admin, one) == cost(admin, other), one


@pytest.mark.any_database
def test_more_rounds_cost_nothing_once_the_standings_are_known(director):
    admin = signed_in(director)
    short, long = (fill(f"cup{rounds}", "swiss", 8, rounds, 1) for rounds in (10, 30))
    first_reads = [cost(admin, summaries_of(each)[1]) for each in (short, long)]
    assert first_reads[1][1] - first_reads[0][1] == 8 * 20
    for one, other in zip(summaries_of(short), summaries_of(long), strict=True):
        assert cost(admin, one) == cost(admin, other), one
    for one, other in zip(pages_of(short), pages_of(long), strict=True):
        queries, rows = cost(admin, f"{one}?round=5")
        assert cost(admin, f"{other}?round=5") == (queries, rows + 20), "One row for each link to a round."


@pytest.mark.any_database
def test_a_page_shows_a_part_of_a_large_field_and_leads_to_the_rest(anyone, monkeypatch):
    monkeypatch.setattr(pages, "ENTRANTS_ON_A_PAGE", 4)
    monkeypatch.setattr(pages, "MATCHES_ON_A_PAGE", 2)
    last = fill("cup", "swiss", 10, 2, 13).matches.latest("id")
    first = anyone.client.get("/tournaments/cup").text
    assert (first.count('scope="row"'), first.count('class="pairing"'), first.count('href="/games/')) == (
        4,
        2,
        0,
    )
    assert "?entrants=2#entrants" in first
    chosen = anyone.client.get(f"/tournaments/cup?round=2&match={last.pk}&entrants=3").text
    assert (chosen.count('scope="row"'), chosen.count('href="/games/')) == (2, 13)
    assert anyone.client.get("/tournaments/cup?round=x&match=y&entrants=-1&log=9&matches=").status_code == 200


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_whole_document_is_streamed_a_chunk_at_a_time_and_reads_the_same(anyone, monkeypatch, size):
    fill("cup", "round-robin", 4, 3, 2).matches.filter(round=2).delete()
    paths = [f"{API}/cup{rest}" for rest in ("", "/results", "/results.csv")]
    whole = [anyone.client.get(path).content for path in paths]
    assert [len(each["matches"]) for each in json.loads(whole[0])["rounds"]] == [2, 0, 2]
    assert len(list(csv.DictReader(whole[2].decode().splitlines()))) == 8
    monkeypatch.setattr(results, "GAMES_IN_A_CHUNK", 2 * size)
    for path, content in zip(paths, whole, strict=True):
        chunks = list(anyone.client.get(path).streaming_content)
        assert (len(chunks), b"".join(chunks)) == (-(-4 // size), content)
