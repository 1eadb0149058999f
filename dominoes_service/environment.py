"""Settings as an operator gives them, each checked so that a mistake is named at the start."""

import ipaddress
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

SHORTEST_SECRET = 50
DATABASE_FILE = "dominoes.sqlite3"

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


def networks(name: str, default: str = "") -> str:
    """Addresses and networks with commas between them, or `*` for all."""
    value = text(name, default)
    try:
        if value not in ("", "*"):
            return ",".join(str(ipaddress.ip_network(part)) for part in value.replace(",", " ").split())
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list addresses or networks: {error}.") from None
    return value


def address(name: str) -> tuple[str, int] | None:
    if not text(name):
        return None
    with suppress(ValueError):
        parts = urlsplit(f"//{text(name)}")
        if parts.hostname and parts.port:
            return parts.hostname, parts.port
    raise ImproperlyConfigured(f"{name} must be like 127.0.0.1:443, not {text(name)!r}.")


def public_url() -> SplitResult | None:
    parts = _url(
        "DOMINOES_PUBLIC_URL", r"https://[^/?#@,\s]+/?", "https://dominoes.example.org, with no path"
    )
    if parts is None or parts.netloc.isascii():
        return parts
    # Browsers send it in that form, so every request would be refused for its host.
    raise ImproperlyConfigured("DOMINOES_PUBLIC_URL must have its host in ASCII, in the form with xn--.")


def redis_url() -> str:
    form = "redis://:password@host:6379/0 or unix:///path/to/socket?db=0, its password percent-encoded"
    pattern = r"rediss?://[^/?#,]+(/\d*)?(\?.*)?|unix://([^/?#]*@)?/[^?#]+(\?db=\d+)?"
    parts = _url("REDIS_URL", pattern, form)
    return f"{parts.scheme}:{text('REDIS_URL').partition(':')[2]}" if parts else ""


def broker_url(redis: str) -> str:
    """The same server as Celery wants it written, which differs for a socket."""
    if not redis.startswith("unix:"):
        return redis
    return redis.replace("unix:", "redis+socket:", 1).replace("?db=", "?virtual_host=")


def database(data_dir: Path) -> dict[str, Any]:
    form = "postgresql://user:password@host:5432/name, its password percent-encoded"
    parts = _url("DATABASE_URL", r"postgres(ql)?://[^/?#]*/[^/?#@]+(\?.*)?", form)
    if parts is None:
        return embedded_database(data_dir)
    # django-environ mispairs several hosts with their ports, so it is given none.
    user, at, _ = parts.netloc.rpartition("@")
    hostless = f"postgresql://{user}{at}{parts.path}?{parts.query}"
    config: dict[str, Any] = _env.db_url_config(hostless, engine="django.db.backends.postgresql")
    config["ENGINE"] = "dominoes_service.postgresql"
    hosts = _hosts(parts)
    config["HOST"] = ",".join(unquote(host) for host, _ in hosts)
    config["PORT"] = ",".join(str(port or "") for _, port in hosts)
    # A server that has gone silent must fail a request, not hold its thread.
    options: dict[str, Any] = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 10}
    if "," in config["HOST"] + str(config.get("OPTIONS", {}).get("host")):
        options["target_session_attrs"] = (
            "read-write"  # Otherwise the first to answer is used, standby or not.
        )
    config["OPTIONS"] = options | {"prepare_threshold": 2} | config.get("OPTIONS", {})
    return config


def embedded_database(data_dir: Path) -> dict[str, Any]:
    return {
        "ENGINE": "dominoes_service.sqlite",
        "NAME": _made(data_dir) / DATABASE_FILE,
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


def _url(name: str, pattern: str, form: str) -> SplitResult | None:
    if not text(name):
        return None
    with suppress(ValueError):
        parts = urlsplit(text(name))
        if re.fullmatch(pattern, text(name), re.IGNORECASE) and all(port != 0 for _, port in _hosts(parts)):
            return parts
    # The value is left out of the message, because it may hold a password.
    raise ImproperlyConfigured(f"{name} must be like {form}.")


def _hosts(url: SplitResult) -> list[tuple[str, int | None]]:
    """With their ports. PostgreSQL's URLs may list several."""
    listed = [urlsplit(f"//{host.strip()}") for host in url.netloc.rpartition("@")[2].split(",")]
    return [(host.hostname or "", host.port) for host in listed]


def _made(data_dir: Path) -> Path:
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=data_dir).close()
    except OSError as error:
        raise ImproperlyConfigured(f"the data folder {data_dir} cannot be used: {error.strerror}.") from None
    return data_dir
