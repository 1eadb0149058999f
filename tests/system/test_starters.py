"""Each starter, built and played by the commands of its own README."""

import json
import re
import shutil
import subprocess

import pytest

from tests.kit.authors import games_reported, terminal_environment
from tests.support.needs import need

pytestmark = pytest.mark.drill


@pytest.mark.parametrize(
    ("language", "tool"), [("python", "sh"), ("javascript", "node"), ("java", "javac"), ("c", "cc")]
)
def test_a_starter_beats_random_and_plays_online(tmp_path, service, language, tool):
    need(shutil.which(tool), tool)
    folder = tmp_path / f"starter-{language}"

    def run(script, cwd=folder):
        environment = terminal_environment(tmp_path, service.url)
        done = subprocess.run(
            ["sh", "-ec", script], cwd=cwd, env=environment, input="", capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    run(f"dominoes new {folder.name} --language {language}", tmp_path)
    measuring, playing = re.findall(r"```sh\n(.*?)\n```", (folder / "README.md").read_text(), re.DOTALL)
    report = json.loads(
        run(f"{measuring} --variant muggins -o target=61 --games 60 --seed 1 --jobs 1 --json")
    )
    assert (report["verdict"], report["faults"]) == ("stronger", [0, 0])

    (game_id,) = games_reported(run(playing.replace("URL", service.url) + " -o max_hands=1 --clock 200"))
    (hand,) = service.client().call("GET", f"/games/{game_id}/record")["hands"]
    assert {move["by"] for move in hand["moves"] if move["seat"] == 0} - {"auto"} == {"player"}
