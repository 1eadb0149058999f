"""Answers every turn of one player, in any number of games, through `POST /turns`."""

import threading
from collections.abc import Callable
from queue import SimpleQueue

from dominoes_kit.client import Backoff, Client, Json, Unavailable

POLL_SECONDS = 20
LARGEST_BATCH = 100
# Quick decisions are worth waiting for, so that they share one request.
GATHER_SECONDS = 0.02


class TurnLoop:
    """Each decision has a thread, and two more threads send the requests.

    At most one of those waits in a long poll, so the other is always free for a move that took long to find.
    Inboxes, and any error that ends play, are put in `received`.
    """

    def __init__(
        self, client: Client, decide: Callable[[Json], Json], say: Callable[[str], None], *, seeking: bool
    ) -> None:
        self.received: SimpleQueue[Json | Exception] = SimpleQueue()
        self.seeking = seeking
        self._client = client
        self._decide = decide
        self._say = say
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        self._started_turns: dict[str, int] = {}
        self._thinking = 0
        self._ready: list[Json] = []
        self._listening = False
        self._offline = False

    def start(self) -> None:
        self._in_background(self._send_requests)
        self._in_background(self._send_requests)

    def stop(self) -> None:
        with self._changed:
            self._stopped.set()
            self._changed.notify_all()

    def forget(self, game_id: str) -> None:
        with self._changed:
            self._started_turns.pop(game_id, None)

    def _in_background(self, work: Callable[..., None], *arguments: object) -> None:
        def run() -> None:
            try:
                work(*arguments)
            except Exception as error:
                self.received.put(error)

        # A daemon, so that neither a parked poll nor a bot in an endless loop can keep the program alive.
        threading.Thread(target=run, daemon=True).start()

    def _send_requests(self) -> None:
        while not self._stopped.is_set():
            moves, listens = self._next_request()
            inbox = self._send(moves, POLL_SECONDS if listens else 0)
            if inbox is not None:
                self._receive(inbox, listens)
                self.received.put(inbox)

    def _next_request(self) -> tuple[list[Json], bool]:
        with self._changed:
            while True:
                self._changed.wait_for(self._has_work)
                self._changed.wait_for(lambda: not self._thinking, GATHER_SECONDS)
                if self._has_work():
                    break
            moves, self._ready = self._ready[:LARGEST_BATCH], self._ready[LARGEST_BATCH:]
            listens, self._listening = not self._listening, True
            return moves, listens

    def _has_work(self) -> bool:
        return bool(self._ready) or not self._listening or self._stopped.is_set()

    def _send(self, moves: list[Json], wait: float) -> Json | None:
        """Keep trying until stopped. A move names its turn, so sending it twice does no harm."""
        backoff = Backoff()
        while not self._stopped.is_set():
            with self._changed:
                skip = [f"{game_id}:{turn}" for game_id, turn in self._started_turns.items()][-LARGEST_BATCH:]
            try:
                inbox = self._client.turns(moves, wait=wait, skip=skip, seeking=self.seeking)
            except Unavailable as failure:
                self._note_offline(True, f"Waiting for the server: {failure}")
                self._stopped.wait(backoff.after(failure))
                wait = 0
            else:
                self._note_offline(False, "The server is back.")
                return inbox
        return None

    def _note_offline(self, offline: bool, message: str) -> None:
        with self._changed:
            has_changed, self._offline = self._offline != offline, offline
        if has_changed and not self._stopped.is_set():
            self._say(message)

    def _receive(self, inbox: Json, listened: bool) -> None:
        with self._changed:
            for result in inbox.get("results", ()):
                if not result["ok"]:
                    self._note_refusal(result)
            for game in inbox["turns"]:
                # Both request threads may bring the same turn.
                if game["turn"] > self._started_turns.get(game["id"], -1):
                    self._started_turns[game["id"]] = game["turn"]
                    self._thinking += 1
                    self._in_background(self._think, game)
            if listened:
                self._listening = False
            self._changed.notify_all()

    def _note_refusal(self, result: Json) -> None:
        if self._started_turns.get(result["game"]) == result["turn"]:
            # Should that turn still be due, the next inbox brings it again.
            del self._started_turns[result["game"]]
        if result["code"] != "game_over":
            self._say(
                f"Game {result['game']}: the move for turn {result['turn']} was refused: {result['detail']}"
            )

    def _think(self, game: Json) -> None:
        move = self._decide(game)
        with self._changed:
            self._thinking -= 1
            self._ready.append({"game": game["id"], "turn": game["turn"], **move})
            self._changed.notify_all()
