"""Settings as an operator gives them, each checked so that a mistake is named at the start."""

import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

SHORTEST_SECRET = 50

_env = environ.Env()


def text(name: str, default: str = "") -> str:
    return str(_env.ENVIRON.get(name, "")).strip() or default


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number from 1 up, not {value!r}.")
    return int(value)


def choice(name: str, *allowed: str) -> str:
    """The first of `allowed` is the default."""
    value = text(name, allowed[0]).lower()
    if value not in allowed:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
    return value


def url(name: str, *schemes: str) -> SplitResult | None:
    if not text(name):
        return None
    with suppress(ValueError):
        parts = urlsplit(text(name))
        if parts.scheme in schemes and parts.port != 0:
            return parts
    # The value is left out of the message, because it may hold a password.
    raise ImproperlyConfigured(f"{name} must be a URL like {schemes[0]}://host:port.")


def database(data_dir: Path) -> dict[str, Any]:
    if url("DATABASE_URL", "postgresql", "postgres"):
        config: dict[str, Any] = _env.db_url_config(text("DATABASE_URL"))
        # A server that has gone silent must fail a request, not hold its thread.
        patience = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 10}
        config["OPTIONS"] = patience | {"prepare_threshold": 2} | config.get("OPTIONS", {})
        return config
    return {
        "ENGINE": "dominoes_service.sqlite",
        "NAME": _made(data_dir) / "dominoes.sqlite3",
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
        },
    }


def secret_key(data_dir: Path, is_public: bool) -> str:
    given = text("DOMINOES_SECRET_KEY")
    if is_public and len(given) < SHORTEST_SECRET:
        raise ImproperlyConfigured(
            f"a public server needs DOMINOES_SECRET_KEY, of at least {SHORTEST_SECRET} characters. "
            "`openssl rand -hex 32` makes one."
        )
    if given:
        return given
    path = _made(data_dir) / "secret-key"
    if not path.exists():
        # Linked into place whole, so that processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=data_dir) as draft, suppress(FileExistsError):
            print(secrets.token_hex(32), file=draft, flush=True)
            path.hardlink_to(draft.name)
    return path.read_text().strip()


def _made(data_dir: Path) -> Path:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=data_dir).close()
    except OSError as error:
        raise ImproperlyConfigured(f"the data folder {data_dir} cannot be used: {error.strerror}.") from None
    return data_dir
