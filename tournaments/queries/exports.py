"""Whole tables as bytes, a chunk at a time, so that the largest takes no more memory than a small one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter

import orjson

from dominoes_base.spreadsheets import write_csv
from tournaments.models import Tournament
from tournaments.queries.reports import tournament_report
from tournaments.queries.results import Json, matches_in_chunks, standings_report
from tournaments.standings import TIE_BREAKS

_STANDINGS = ("rank", "player", "points", *TIE_BREAKS, "wins", "ties", "losses", "byes", "seed", "status")
_RESULTS = (
    *("round", "match", "bracket", "player", "opponents", "rank", "points"),
    *("wins", "score", "forfeit", "decided_by", "games"),
)


def tournament_json(tournament: Tournament) -> Iterator[bytes]:
    """The report with its `rounds`. One with no match yet is there too, so that each is at its number."""
    report = orjson.dumps(tournament_report(tournament), option=orjson.OPT_UTC_Z)
    text, opened = report[:-1] + b',"rounds":[', 0
    for index, chunk in enumerate(matches_in_chunks(tournament)):
        if index:
            yield text
            text = b""
        for number, of_round in groupby(chunk, key=itemgetter("round")):
            text += b"," if number == opened else b""
            while opened < number:
                text += b'%b{"number":%d,"matches":[' % (b"]}," if opened else b"", opened + 1)
                opened += 1
            text += b",".join(map(orjson.dumps, of_round))
    yield text + (b"]}]}" if opened else b"]}")


def _json_list(chunks: Iterable[list[Json]]) -> Iterator[bytes]:
    text = b'{"results":['
    for index, chunk in enumerate(chunks):
        if index:
            yield text
            text = b","
        text += b",".join(map(orjson.dumps, chunk))
    yield text + b'],"next":null}'


def _result_rows(chunk: list[Json]) -> list[Json]:
    """A row for each entrant in each match, so that tables of any size have the same columns."""
    return [
        match
        | {
            "match": match["id"],
            "player": name,
            "opponents": " / ".join(other for other in match["players"] if other != name),
            "rank": match["ranks"] and match["ranks"][index],
            "points": match["points"] and match["points"][index],
            "wins": match["wins"][index],
            "score": match["scores"][index],
            "forfeit": match["forfeits"][index],
            "games": " ".join(match["games"]),
        }
        for match in chunk
        for index, name in enumerate(match["players"])
    ]


EXPORTS: Mapping[str, Callable[[Tournament], Iterator[bytes]]] = {
    "standings.json": lambda tournament: _json_list([standings_report(tournament)]),
    "standings.csv": lambda tournament: write_csv(_STANDINGS, [standings_report(tournament)]),
    "results.json": lambda tournament: _json_list(matches_in_chunks(tournament)),
    "results.csv": lambda tournament: write_csv(_RESULTS, map(_result_rows, matches_in_chunks(tournament))),
}
