"""Games between two bots on a real service."""

from tests.support.servers import wait_until

ONE_HAND = {"variant": "draw", "options": {"max_hands": 1}}


def rivals(service, **settings):
    """Two bots, and a game between them."""
    owner = service.account()
    bots = [service.bot(owner=owner) for _ in range(2)]
    return bots, owner.call("POST", "/games", {"players": [bot.name for bot in bots], **ONE_HAND, **settings})


def due_move(bots, game):
    bot = bots[game["view"]["to_move"]]
    (turn,) = bot.call("GET", "/turns")["turns"]
    return bot, {"turn": turn["turn"], "move": turn["view"]["legal_moves"][0]}


def finished(service, game):
    path = f"/games/{game['id']}"
    wait_until(lambda: service.client().get(path).json().get("status") == "finished", 120, what=path)
    return service.client().call("GET", f"{path}/record")
