"""Register a bot and play one game of draw against house-greedy: python examples/simple_bot.py [URL]"""

import json
import secrets
import sys
from urllib.request import Request, urlopen

server = (sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8000").rstrip("/")


def post(path, key=None, **body):
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    try:
        return json.load(urlopen(Request(f"{server}/api/v1{path}", json.dumps(body).encode(), headers)))
    except OSError as error:  # A refusal has a body that says why.
        sys.exit(f"{server}: {error.read().decode() if hasattr(error, 'read') else error}")


name = f"simple-{secrets.token_hex(3)}"
account = post("/accounts", username=f"{name}-owner", password=secrets.token_urlsafe())
key = post("/bots", account["key"], name=name)["key"]
game = post("/games", key, variant="draw", options={"target": 100}, players=[name, "house-greedy"])
print(f"{name} is playing at {server}/games/{game['id']}")

moves = []
while not (inbox := post("/turns", key, moves=moves, wait=25))["finished"]:
    # Legal moves are listed heaviest tile first. Put your own idea here.
    moves = [
        {"game": g["id"], "turn": g["turn"], "move": g["view"]["legal_moves"][0]} for g in inbox["turns"]
    ]

ours, theirs = inbox["finished"][0]["result"]["scores"]
print(f"{name} {'won' if ours > theirs else 'lost'} {ours}-{theirs} against house-greedy")
