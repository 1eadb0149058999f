"""Long polls, limits and workers, in real processes: embedded, and on PostgreSQL and Redis."""

import socket
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import pytest

from dominoes_kit.records import check_record
from tests.support.servers import wait_until

# Longer than a test may take, were it not for the wake-up: `result` gives up first.
WAIT, PATIENCE = 60, 40
SLOW = {"turn": 600}


@pytest.fixture(params=["service", "pg_service"])
def running(request):
    """Neither looks for lost wake-ups, so a poll that is not woken waits to its end."""
    running = request.getfixturevalue(request.param)
    if request.param == "pg_service":
        subscribers = partial(running.redis.client.pubsub_numsub, "dominoes.wake.0")
        wait_until(lambda: subscribers()[0][1] == 2, what="both API processes to subscribe")
    return running


@pytest.fixture
def park():
    """Make a request in the background, and see that it is not answered at once."""
    pool = ThreadPoolExecutor(8)

    def start(*call, **query):
        parked = pool.submit(*call, **query)
        assert not wait([parked], timeout=0.5).done
        return parked

    yield start
    pool.shutdown(wait=False)


def start_game(running):
    """The game, the bot to move, and the other."""
    owner = running.account()
    bots = [running.bot(owner=owner) for _ in range(2)]
    body = {"variant": "block", "players": [bot.name for bot in bots], "auto": False, "clock": SLOW}
    game = owner.call("POST", "/games", body)
    for bot in bots:
        bot.owner = owner
    return game, bots[game["view"]["to_move"]], bots[1 - game["view"]["to_move"]]


def first_move(bot):
    (game,) = bot.call("GET", "/turns")["turns"]
    return {"game": game["id"], "turn": game["turn"], "move": game["view"]["legal_moves"][0]}


def test_a_move_wakes_the_opponent_and_the_spectators(running, park):
    game, mover, waiter = start_game(running)
    inbox = park(waiter.call, "GET", "/turns", wait=WAIT)
    watch = park(running.client().call, "GET", f"/games/{game['id']}", after=0, wait=WAIT)
    mover.call("POST", f"/games/{game['id']}/moves", first_move(mover))
    assert [turn["turn"] for turn in inbox.result(PATIENCE)["turns"]] == [1]
    assert (watch.result(PATIENCE)["turn"], watch.result()["view"]["hand"]) == (1, None)


def test_a_seat_that_is_taken_or_forfeits_out_of_turn_wakes_those_who_watch(service, park):
    maker, *guests = (service.bot() for _ in range(3))
    body = {"variant": "muggins", "players": [maker.name, None, None], "clock": SLOW}
    path = f"/games/{maker.call('POST', '/games', body)['id']}"
    for guest, action in ((guests[0], "join"), (guests[1], "join"), (guests[1], "resign")):
        watch = park(maker.call, "GET", path, wait=WAIT)
        game = guest.call("POST", f"{path}/{action}")
        assert (watch.result(PATIENCE)["seats"], game["turn"]) == (game["seats"], 0)


def test_a_timeout_in_a_worker_wakes_the_opponent(running):
    owner = running.account()
    bots = [running.bot(owner=owner) for _ in range(2)]
    body = {"variant": "block", "players": [bot.name for bot in bots], "auto": False}
    game = owner.call("POST", "/games", body | {"clock": {"turn": 1, "bank": 0, "strikes": 1}})
    inbox = bots[1 - game["view"]["to_move"]].get("/turns", params={"wait": WAIT}, timeout=PATIENCE)
    assert [ended["id"] for ended in inbox.json()["finished"]] == [game["id"]]


def test_a_batch_commits_its_moves_and_then_waits_for_the_next_turn(running, park):
    _, mover, waiter = start_game(running)
    batch = park(mover.call, "POST", "/turns", {"moves": [first_move(mover)], "wait": WAIT})
    waiter.call("GET", "/turns", wait=WAIT)
    waiter.call("POST", "/turns", {"moves": [first_move(waiter)]})
    assert [result["ok"] for result in batch.result(PATIENCE)["results"]] == [True]
    assert [turn["turn"] for turn in batch.result()["turns"]] == [2]


def test_a_refused_move_makes_a_batch_return_without_waiting(running):
    _, mover, waiter = start_game(running)
    reply = waiter.post("/turns", json={"moves": [first_move(mover)], "wait": WAIT}, timeout=PATIENCE)
    assert reply.json()["results"][0]["code"] == "not_your_turn"


def test_an_invitation_and_an_ending_each_wake_a_bot_once(running, park):
    game, mover, waiter = start_game(running)
    inbox = park(waiter.call, "GET", "/turns", wait=WAIT)
    invited = mover.call("POST", "/games", {"variant": "draw", "players": [mover.name, waiter.name]})
    assert inbox.result(PATIENCE)["invitations"] == [invited["id"]]
    inbox = park(waiter.call, "GET", "/turns", wait=WAIT)
    mover.call("POST", f"/games/{game['id']}/resign")
    assert [ended["id"] for ended in inbox.result(PATIENCE)["finished"]] == [game["id"]]
    assert park(waiter.call, "GET", "/turns", wait=2).result(PATIENCE)["turns"] == []


def test_a_game_that_is_over_is_not_waited_for(running):
    game, mover, _ = start_game(running)
    mover.call("POST", f"/games/{game['id']}/resign")
    reply = mover.get(f"/games/{game['id']}", params={"after": 99, "wait": WAIT}, timeout=PATIENCE)
    assert reply.json()["status"] == "finished"


def test_workers_play_the_house_bots_and_strike_out_a_silent_bot(running):
    silent = running.bot()
    players = [silent.name, "house-random", "house-greedy", "house-expert"]
    clock = {"turn": 0.5, "bank": 0, "strikes": 2}
    body = {"variant": "block", "players": players, "clock": clock, "options": {"max_hands": 2}}
    path = "/games/" + silent.call("POST", "/games", body)["id"]
    wait_until(lambda: silent.call("GET", path, wait=5)["result"], 120)
    record = silent.call("GET", f"{path}/record")
    assert [seat["strikes"] for seat in record["seats"]] == [2, 0, 0, 0]
    assert record["result"]["ranks"][0] == 4
    check_record(record)


@pytest.mark.parametrize(
    "start",
    [b"Content-Length: 999999999\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\nfffff\r\n" + b" " * 70_000],
    ids=["declared", "chunked"],
)
def test_a_body_past_the_limit_is_refused_before_it_has_all_been_sent(service, start):
    with socket.create_connection(("127.0.0.1", service.port), timeout=PATIENCE) as connection:
        connection.sendall(b"POST /api/v1/games HTTP/1.1\r\nHost: localhost\r\n" + start)
        assert connection.makefile("rb").readline().startswith(b"HTTP/1.1 413")


def test_revoking_a_key_ends_its_polls(running, park):
    game, _, bot = start_game(running)
    polls = [park(bot.get, path, params={"wait": WAIT}) for path in ("/turns", f"/games/{game['id']}")]
    (key,) = bot.owner.call("GET", f"/bots/{bot.name}/keys")["results"]
    bot.owner.call("DELETE", f"/bots/{bot.name}/keys/{key['id']}")
    assert [poll.result(PATIENCE).status_code for poll in polls] == [401, 401]


@pytest.mark.parametrize("parameter", ["charset*=bad''x", "charset=hex", "boundary=x; charset=rot13"])
@pytest.mark.parametrize(("path", "status"), [("/api/v1/turns?wait=0", 401), ("/games?status=playing", 200)])
def test_an_odd_charset_is_no_fault_of_the_service(service, parameter, path, status):
    headers = {"Content-Type": f"application/json; {parameter}"}
    assert service.client().get(service.url + path, headers=headers).status_code == status
