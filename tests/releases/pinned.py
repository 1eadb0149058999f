"""The pinned releases: a folder each, named for its version, which `make pin-release` writes."""

import json
import lzma
import subprocess
import tempfile
from pathlib import Path

from tests.support.servers import outside_environment

HERE = Path(__file__).parent
RELEASES = sorted(path for path in HERE.glob("[0-9]*") if path.is_dir())


def read_json(path):
    return json.loads(lzma.decompress(path.read_bytes()))


def write_json(path, value):
    path.write_bytes(lzma.compress(json.dumps(value, indent=1).encode()))


def run_script(python, name, *arguments):
    """The JSON printed by a script of this folder, which describes whatever `python` has installed."""
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [python, "-P", HERE / name, *arguments],
            env=outside_environment() | {"DOMINOES_DATA_DIR": folder},
            cwd=folder,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def kit_command(python):
    return [python, "-P", "-c", "from dominoes_kit.cli import main; main()"]
