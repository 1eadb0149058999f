"""Gives a new service some of everything that users can store, over HTTP.

It ends with every live game waiting for one of its bots, so that nothing moves until a test moves it.
"""

from tests.releases.playing import games, play_until
from tests.support.servers import wait_until
from tests.support.service import PASSWORD

# Long enough to outlast a slow test, and short enough that the stored deadlines are soon past.
CLOCK = {"turn": 300, "bank": 30}
ONE_HAND = {"variant": "block", "options": {"max_hands": 1}, "clock": CLOCK}


def fill(service):
    """Gives the players' clients by name."""
    admin = service.admin()
    people = [service.account(name) for name in ("Alice", "bruno", "chen", "dara")]
    bots = [
        service.bot(name, owner, capacity=100, version="v1 «ñ»")
        for name, owner in zip(("Ada", "bob", "cyd", "dee"), people, strict=True)
    ]
    climbers = [service.bot(name, people[n], capacity=2) for n, name in enumerate(("eve", "fay"))]
    _accounts(service, admin, people[0])
    _ended_games(bots)
    _ended_tournaments(admin, bots)
    _unfinished_tournaments(admin, bots)
    _live_games(bots)
    _ladder(admin, climbers)
    _new_game(
        [people[1]], ["house-greedy"], variant="draw", auto=False, options={"max_hands": 1}, clock=CLOCK
    )
    for other in (None, bots[1].name):
        _new_game(bots[:1], [other], **ONE_HAND)
    return {client.name: client for client in (admin, *people, *bots, *climbers)}


def _accounts(service, admin, owner):
    owner.call("DELETE", f"/bots/{service.bot('retired', owner).name}")
    admin.call("POST", f"/players/{service.bot('banned', owner).name}/ban")
    owner.call("POST", "/bots/Ada/keys")
    with service.client() as browser:
        page = f"{service.url}/admin/login/"
        token = browser.get(page).cookies["csrftoken"]
        form = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": token}
        assert browser.post(page, data=form).is_redirect


def _new_game(seated, others=(), **settings):
    players = [client.name for client in seated] + list(others)
    game = seated[0].call("POST", "/games", {"players": players, **settings})
    for client in seated[1:]:
        client.call("POST", f"/games/{game['id']}/join")
    return f"/games/{game['id']}"


def _ladder(admin, climbers):
    admin.call("POST", "/ladders", {"slug": "club", **ONE_HAND})
    admin.call("PATCH", "/ladders/bergen", {"status": "paused"})
    for bot in climbers:
        bot.call("POST", "/ladders/club/entry")

    def play(count):
        enough = len(games(admin, ladder="club", status="finished")) + count
        wait_until(lambda: _climb(admin, climbers) >= enough, 120, what="ladder games")

    play(4)
    climbers[0].call("PATCH", "/bots/eve", {"version": "2"})
    play(4)
    voided = games(admin, ladder="club", status="finished")[0]
    admin.call("POST", f"/games/{voided['id']}/void", {"reason": "A test of voiding."})
    _fill_capacity(climbers)
    for bot in climbers:
        bot.call("POST", f"/games/{bot.call('GET', '/turns')['playing'][0]}/resign")
        _fill_capacity(climbers)


def _climb(admin, climbers):
    _fill_capacity(climbers)
    live = {game["id"] for game in games(admin, ladder="club", status="playing")}

    def are_over():
        return live <= {game["id"] for game in games(admin, ladder="club", status="finished")}

    play_until(are_over, climbers, lambda game: game["id"] in live)
    return len(games(admin, ladder="club", status="finished"))


def _fill_capacity(climbers):
    wait_until(lambda: {len(bot.call("GET", "/turns")["playing"]) for bot in climbers} == {2}, what="games")


def _ended_games(bots):
    ada = bots[0]
    for variant in ada.call("GET", "/variants")["results"]:
        seated = bots[: min(max(variant["players"]), len(bots))]
        _new_game(seated, variant=variant["name"], options={"max_hands": 2}, clock=CLOCK)
    _new_game([ada], ["house-greedy"], variant="muggins", options={"target": 30}, clock=CLOCK)
    ada.call("POST", _new_game(bots[:2], **ONE_HAND) + "/resign")
    bots[1].call("POST", _new_game([ada], [bots[1].name], **ONE_HAND) + "/decline")
    play_until(lambda: not games(ada, player=ada.name, status="playing"), bots)
    struck = _new_game(bots[:2], variant="block", clock={"turn": 0.5, "bank": 0, "strikes": 2})
    wait_until(lambda: ada.call("GET", struck)["status"] == "finished", what="a forfeit on the clock")


def _live_games(bots):
    """One of each variant, a few moves into its second hand."""
    ada = bots[0]

    def is_early(game):
        view = game["view"]
        return not game["tournament"] and (view["hand_number"] == 1 or len(view["moves"]) < 4)

    def missing():
        live = {game["variant"] for game in games(ada, player=ada.name, status="playing") if not game["auto"]}
        return [row for row in ada.call("GET", "/variants")["results"] if row["name"] not in live]

    # A game can reach its target in the first hand.
    while variants := missing():
        for row in variants:
            seated = bots[: min(row["players"])]
            _new_game(seated, variant=row["name"], options={"max_hands": 2}, clock=CLOCK, auto=False)
        play_until(lambda: True, bots, is_early)


def _tournament(admin, slug, entrants, **settings):
    admin.call("POST", "/tournaments", {"slug": slug, "games_per_match": 1, **ONE_HAND, **settings})
    for entrant in entrants:
        admin.call("POST", f"/tournaments/{slug}/entrants", entrant)
    return f"/tournaments/{slug}"


def _ended_tournaments(admin, bots):
    singles = [{"player": bot.name} for bot in bots]
    pairs = [{"name": f"Pair {n}", "players": [bots[n].name, bots[n + 2].name]} for n in (0, 1)]
    events = [
        _tournament(
            admin, "league", singles[:3], format="round-robin", name="La Liga, «año 1»", ladder="block"
        ),
        _tournament(admin, "swiss", singles[:3], format="swiss", rounds=2, seeding="lot"),
        _tournament(admin, "double", singles[:3], format="double-elimination"),
        _tournament(admin, "pairs", pairs, format="single-elimination", variant="partner-block"),
        _tournament(admin, "cancelled", singles, format="swiss"),
    ]
    for event in events:
        admin.call("POST", f"{event}/start")
    wait_until(lambda: games(admin, tournament="cancelled"), what="a game to abort")
    admin.call("POST", "/tournaments/cancelled/entrants/dee/disqualify", {"reason": "A test."})
    admin.call("POST", "/tournaments/cancelled/cancel", {"reason": "Rain."})

    def are_over():
        return not admin.call("GET", "/tournaments", status="running")["results"]

    play_until(are_over, bots)
    rounds = admin.call("GET", "/tournaments/league")["rounds"]
    first, second, *_ = (match["id"] for each in rounds for match in each["matches"] if match["games"])
    admin.call("POST", f"/tournaments/league/matches/{first}/correct", {"reason": "A tie.", "ranks": [1, 1]})
    admin.call("POST", f"/tournaments/league/matches/{second}/replay", {"reason": "Again."})
    play_until(are_over, bots)


def _unfinished_tournaments(admin, bots):
    coming = _tournament(
        admin,
        "coming",
        [],
        format="swiss",
        variant="partner-block",
        registration="invitation",
        max_entrants=8,
        max_per_owner=2,
        starts_at="2999-01-01T00:00:00Z",
    )
    admin.call("POST", f"{coming}/invitations", {"players": [bot.name for bot in bots]})
    bots[0].call("POST", f"{coming}/entrants", {"name": "Hopefuls", "players": [bots[0].name, bots[1].name]})

    running = _tournament(admin, "running", [{"player": bot.name} for bot in bots], format="round-robin")
    admin.call("POST", f"{running}/start")
    first_round = wait_until(lambda: len(found := games(admin, tournament="running")) == 2 and found)
    ids = {game["id"] for game in first_round}
    play_until(lambda: len(games(admin, tournament="running")) == 4, bots, lambda game: game["id"] in ids)
