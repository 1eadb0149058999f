"""The service, installed outside the checkout. This downloads packages, so only CI asks for it, by name."""

import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.service import Service, outside_environment

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def run(*command):
    done = subprocess.run(command, env=outside_environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    run(UV, "build", "--wheel", "--out-dir", folder / "dist", ROOT)
    return next((folder / "dist").glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}@{run('git', '-C', ROOT, 'rev-parse', 'HEAD').strip()}"


@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_service_plays_and_serves_its_pages(source, tmp_path):
    programs = tmp_path / "venv" / "bin"
    run(UV, "venv", "--python", sys.executable, programs.parent)
    run(UV, "pip", "install", "--python", programs / "python", source(tmp_path))

    with Service(tmp_path, command=[programs / "dominoes-service"]) as service:
        played = run(programs / "python", ROOT / "examples" / "simple_bot.py", service.url)
        assert "against house-greedy" in played
        for path in ("/", "/docs", "/admin/login/", "/static/web/icon.svg", "/rules/draw"):
            assert httpx.get(service.url + path, trust_env=False).status_code == 200, path
        (game,) = service.client().call("GET", "/games")["results"]
        run(programs / "dominoes", "verify", f"{service.url}/games/{game['id']}")
