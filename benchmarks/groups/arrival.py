"""A class behind one address follows its link at one moment, with the limits on and a game being played."""

import re
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.service import PASSWORD

_FILES = re.compile(r'(?:href|src)="(/static/[^"]+)"')


class Browser(httpx.Client):
    """It loads a page's files once, and takes no refusal."""

    def __init__(self, url):
        super().__init__(base_url=url, follow_redirects=True, timeout=90, trust_env=False, verify=False)
        self._cached = set()

    def request(self, *arguments, **options):
        reply = super().request(*arguments, **options)
        assert reply.status_code == 200, f"{reply.url}: {reply.status_code}"
        for file in set(_FILES.findall(reply.text)) - self._cached:
            self._cached.add(file)
            self.get(file)
        return reply

    def submit(self, path, **fields):
        self.get(path)
        return self.post(path, data=fields | {"csrfmiddlewaretoken": self.cookies["csrftoken"]})


def report(service, students):
    admin, over = service.admin(), threading.Event()
    code = admin.call("POST", "/groups", {"slug": "class"})["join_code"]

    def arrive(number):
        browser, began = browsers[number], time.perf_counter()
        page = browser.submit("/join", join_code=code, username=f"student-{number}", password=PASSWORD)
        assert page.url.path == "/groups/class"
        return time.perf_counter() - began

    browsers = [Browser(service.url) for _ in range(students)]
    with ThreadPoolExecutor(students + 1) as pool:
        playing = pool.submit(_keep_playing, service.bot(owner=admin), over)
        time.sleep(2)
        try:
            times = list(pool.map(arrive, range(students)))
        finally:
            over.set()
        moves = playing.result()
    joined = admin.call("GET", "/groups/class")["member_count"]
    print(
        f"{joined} of {students} joined at once, beside {moves} moves: "
        f"median {statistics.median(times):.1f} s, last {max(times):.1f} s"
    )


def _keep_playing(bot, over):
    moves = 0
    while not over.wait(0.2):
        turns = bot.call("GET", "/turns", wait=0.5)["turns"]
        if not turns:
            bot.call("POST", "/games", {"variant": "draw", "players": [bot.name, "house-greedy"]})
        for turn in turns[:1]:
            bot.call("POST", f"/games/{turn['id']}/moves", {"move": turn["view"]["legal_moves"][0]})
            moves += 1
    return moves
