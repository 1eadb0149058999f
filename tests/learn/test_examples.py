"""The two examples of training, and the documented use of the environments, as their users run them."""

import json
import re
import subprocess
import sys

import pytest

from tests.kit.authors import ROOT, code_blocks, terminal_environment
from tests.support.needs import need
from tests.support.servers import outside_environment, wait_until

RL = ROOT / ".venv" / "rl"


def run(folder, *command, environment=None):
    done = subprocess.run(
        command, cwd=folder, env=environment or outside_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    print(done.stdout)
    return done.stdout


def least_win_rate(output):
    return float(re.search(r"Win rate .* interval ([\d.]+)%", output)[1])


def test_the_manuals_loops_run(capsys):
    loops = [block for block in code_blocks("docs/learning.md", "python") if "_env(" in block]
    for loop in loops:
        exec(loop, {})
    assert len(loops) == 2
    assert len(capsys.readouterr().out.splitlines()) == 4 + 1


@pytest.mark.drill
@pytest.mark.timeout(600)
def test_self_play_writes_a_bot_that_beats_greedy_and_is_rated_as_a_hosted_bot(
    tmp_path, service, sandbox_runtime
):
    example = ROOT / "examples/self_play.py"
    output = run(tmp_path, sys.executable, example, "learned.py", "--steps", "32", "--hands", "600")
    curve = [float(rate) for rate in re.findall(r"([\d.]+)% #", output)]
    assert curve[-1] > curve[0] + 5
    assert least_win_rate(output) > 55

    bot, slug = service.bot(), "learners"
    table = {"variant": "partner-block", "options": {"max_hands": 1}, "baselines": ["house-random"]}
    service.admin().call("POST", "/ladders", {"slug": slug, **table})
    environment = terminal_environment(tmp_path, service.url) | {"DOMINOES_KEY": bot.key}
    run(tmp_path, "dominoes", "upload", "learned.py", "--ladder", slug, environment=environment)

    def rated():
        rows = bot.call("GET", f"/ladders/{slug}/standings")["results"]
        return next((row for row in rows if row["player"] == bot.name and row["games"] >= 10), None)

    print(wait_until(rated, 300, pause=0.5, what="ten rated games"))
    bot.call("DELETE", f"/ladders/{slug}/entry")
    assert bot.call("GET", f"/players/{bot.name}")["hosted"]
    records = map(json.loads, bot.get("/games/export", params={"ladder": slug}).iter_lines())
    makers = {move["by"] for record in records for hand in record["hands"] for move in hand["moves"]}
    assert makers == {"player", "auto"}


@pytest.mark.drill
@pytest.mark.timeout(600)
def test_maskable_ppo_trains_and_its_model_plays_in_the_arena(tmp_path):
    need((RL / "installed").exists(), "sb3-contrib (make rl)")
    example = ROOT / "examples/maskable_ppo.py"

    output = run(
        tmp_path, RL / "bin/python", example, "--opponent", "random", "--steps", "4000", "--hands", "600"
    )

    # So short a run learns little, so this shows that the parts fit.
    assert output.count("mean reward") == 10
    assert "600 in 300 sets" in output
    assert "fault" not in output.lower()
