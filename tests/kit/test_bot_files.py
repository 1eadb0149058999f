import sys
from random import Random

import pytest

from dominoes_kit._botfile import load_bot
from dominoes_kit.engine import make_rules, new_game, view
from dominoes_kit.errors import KitError

OPENING = view(new_game(make_rules("muggins", 2), bytes(32)), 0)
LAST = "def choose(view):\n    return view.legal_moves[-1]\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def load(source, name="bot.py", encoding="utf-8"):
        (tmp_path / name).write_bytes(source.encode(encoding))
        return load_bot(str(tmp_path / name))

    return load


@pytest.mark.parametrize(
    "source",
    [
        LAST,
        "\ufeff# café\r\n" + LAST.replace("\n", "\r\n"),
        "def choose(view, rng):\n    return rng.choice(view.legal_moves[-1:])",
        "def choose(view, depth=-1):\n    return view.legal_moves[depth]",
        "def choose(view):\n    return str(view.legal_moves[-1]).replace('-', ' | ')",
        LAST + "if __name__ == '__main__':\n    raise SystemExit\n",
        "from __future__ import annotations\nfrom dataclasses import dataclass\n"
        "@dataclass\nclass Bot:\n    place: int\n    def __call__(self, view):\n"
        "        return view.legal_moves[self.place]\nchoose = Bot(-1)",
    ],
)
def test_a_bot_may_be_written_in_any_ordinary_way(load, source):
    assert load(source).decide(OPENING, Random(0)) == (OPENING.legal_moves[-1], None)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "bot.py has no function named choose"),
        ("choose = 3", "bot.py has no function named choose"),
        ("\ndef choose(view)\n    pass", "bot.py, line 2: SyntaxError: expected ':'"),
        ("\n\nimport not_installed", "bot.py, line 3: ModuleNotFoundError: No module named 'not_installed'"),
        ("raise SystemExit(0)", "bot.py, line 1: SystemExit"),
        ("def choose(): pass", r"choose takes \(\), but must take \(view\)"),
        ("async def choose(view): pass", "not an async one"),
    ],
)
def test_a_file_that_is_no_bot_is_refused_with_the_cause(load, source, cause):
    with pytest.raises(KitError, match=cause):
        load(source)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("return {}['tile']", "line 2, in choose\n    return {}['tile']"),
        ("raise SystemExit", "SystemExit"),
        ("pass", "returned None"),
        ("return 'pass'", "returned 'pass'"),
        ("return view.hand[0]", "returned Tile("),
        ("from dominoes_kit import DRAW; return DRAW", "returned <Move draw>"),
    ],
)
def test_a_failed_decision_gives_a_legal_move_and_shows_the_position(load, body, complaint):
    move, fault = load(f"def choose(view):\n    {body}\n").decide(OPENING, Random(0))
    assert move in OPENING.legal_moves
    assert complaint in fault
    assert f"hand: {' '.join(map(str, OPENING.hand))}" in fault
    assert "dominoes_kit/_bot" not in fault


def test_two_versions_of_a_bot_each_import_their_own_neighbours(load, tmp_path):
    moves = []
    for folder, place in (("old", 0), ("new", -1)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "tuning.py").write_text(f"PLACE = {place}")
        bot = load("import tuning\n" + LAST.replace("-1", "tuning.PLACE"), f"{folder}/bot.py")
        moves.append(bot.decide(OPENING, Random(0)).move)
    assert moves == [OPENING.legal_moves[0], OPENING.legal_moves[-1]]
