from tournaments.models import Tournament
from tournaments.queries.reports import match_reports, standings_report
from tournaments.spreadsheets import write_csv
from tournaments.standings import TIE_BREAKS

_STANDINGS = ("rank", "player", "points", *TIE_BREAKS, "wins", "ties", "losses", "byes", "seed", "status")
_RESULTS = (
    *("round", "match", "bracket", "player", "opponents", "rank", "points"),
    *("wins", "score", "forfeit", "decided_by", "games"),
)


def standings_csv(tournament: Tournament) -> bytes:
    return write_csv(_STANDINGS, standings_report(tournament))


def results_csv(tournament: Tournament) -> bytes:
    """A row for each entrant in each match, so that tables of any size have the same columns."""
    rows = (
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
        for match in match_reports(tournament)
        for index, name in enumerate(match["players"])
    )
    return write_csv(_RESULTS, rows)


# Each table as JSON and as CSV.
EXPORTS = {"standings": (standings_report, standings_csv), "results": (match_reports, results_csv)}
