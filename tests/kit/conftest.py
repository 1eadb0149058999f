import sys
from typing import NamedTuple

import pytest

from dominoes_kit.cli import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def complaint(self):
        """The one line that bad input gets."""
        assert self.code == 1
        (line,) = self.err.splitlines()
        return line


@pytest.fixture
def dominoes(tmp_path, monkeypatch, capfd):
    """Runs the command in this process, in an empty folder and with a key file of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("DOMINOES_KEY_FILE", str(tmp_path / "keys.json"))
    for name in ("DOMINOES_KEY", "DOMINOES_SERVER"):
        monkeypatch.delenv(name, raising=False)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["dominoes", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Outcome(ending.value.code, *capfd.readouterr())

    return command
