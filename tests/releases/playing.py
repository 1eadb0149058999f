"""Plays for several bots at once, over HTTP."""

from tests.support.servers import wait_until


def move_in(bots, wanted=lambda game: True, *, seeking=False):
    """Each bot makes every move that is due in a game that `wanted` accepts. Gives how many were made."""
    made = 0
    for bot in bots:
        inbox = bot.call("POST", "/turns", {"seeking": seeking})
        while moves := [_move(game) for game in inbox["turns"] if wanted(game)]:
            inbox = bot.call("POST", "/turns", {"moves": moves, "seeking": False})
            assert all(result["ok"] for result in inbox["results"]), inbox["results"]
            made += len(moves)
    return made


def play_until(done, bots, wanted=lambda game: True, *, seeking=False):
    wait_until(lambda: not move_in(bots, wanted, seeking=seeking) and done(), 120, what="the games")


def games(client, **filters):
    page = client.call("GET", "/games", limit=200, **filters)
    assert page["next"] is None
    return page["results"]


def _move(game):
    return {"game": game["id"], "turn": game["turn"], "move": game["view"]["legal_moves"][0]}
