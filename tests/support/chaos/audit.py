"""What must be true after any faults, read through the API. Each check yields what it finds wrong."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

DOMINOES = Path(sys.executable).with_name("dominoes")


def finished_records(client):
    return [json.loads(line) for line in client.get("/games/export").raise_for_status().text.splitlines()]


def moves_of(record):
    return [move for hand in record["hands"] for move in hand["moves"]]


def lost_moves(records, acknowledged):
    stored = {
        (record["id"], move["turn"]): move["move"]
        for record in records
        for move in moves_of(record)
        if move["by"] == "player"
    }
    for (game, turn), move in acknowledged.items():
        if stored.get((game, turn)) != move:
            yield f"{move} was acknowledged for turn {turn} of {game}, which has {stored.get((game, turn))}."


def unverified(records):
    with tempfile.NamedTemporaryFile("w", suffix=".ndjson") as file:
        print(*map(json.dumps, records), sep="\n", file=file, flush=True)
        verified = subprocess.run([DOMINOES, "verify", file.name], capture_output=True, text=True)
    if verified.returncode or verified.stdout.count("is verified") != len(records):
        yield f"`dominoes verify` failed: {verified.stderr}"


def strikes(records):
    for record in records:
        timeouts = [move["turn"] for move in moves_of(record) if move["by"] == "timeout"]
        for seat in record["seats"]:
            if seat["strikes"] or seat["forfeited"]:
                yield f"{seat['player']} was struck in {record['id']}, which timed out at turns {timeouts}."


def miscounted_ladder(client, slug, records):
    games = [record for record in records if record["ladder"] == slug]
    played = Counter(player for game in games for player in game["players"])
    standings = client.call("GET", f"/ladders/{slug}/standings")["results"]
    counted = {row["player"]: row["games"] for row in standings}
    if not games or counted != played:
        yield f"The ladder has counted {counted}, but the games played are {dict(played)}."


def miscounted_tournament(client, slug, records):
    """For a round robin of single players, with no byes."""
    event = client.call("GET", f"/tournaments/{slug}")
    games = {record["id"]: record for record in records if record["tournament"] == slug}
    matches = [match for round in event["rounds"] for match in round["matches"]]
    if sorted(game for match in matches for game in match["games"]) != sorted(games):
        yield f"The matches of {slug} do not hold each of its games once."
        return
    points = Counter()
    for match in matches:
        won = Counter(_winner(games[game]) for game in match["games"])
        wins = [won[player] for player in match["players"]]
        if len(match["games"]) != event["games_per_match"] or match["wins"] != wins:
            yield f"A match of {slug} had the wins {wins}, and is stored as {match}."
        for player, own, other in zip(match["players"], wins, wins[::-1], strict=True):
            points[player] += 0.5 if own == other else int(own > other)
    standings = client.call("GET", f"/tournaments/{slug}/standings")["results"]
    is_whole = len(matches) == len(standings) * (len(standings) - 1) // 2
    if not is_whole or {row["player"]: row["points"] for row in standings} != points:
        yield f"The standings of {slug} are {standings}, but its games give {dict(points)}."


def _winner(record):
    ranks = record["result"]["ranks"]
    return record["seats"][ranks.index(1)]["player"] if ranks.count(1) == 1 else None
