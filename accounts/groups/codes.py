"""Join codes, which are read off a board and typed."""

import re
import secrets
import unicodedata

# Nothing here can be taken for anything else: no 0 or O, and no 1, I or L. Ten of them make 49 bits.
_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
_HALF = 5


def new_code() -> str:
    return read_code("".join(secrets.choice(_ALPHABET) for _ in range(2 * _HALF)))


def read_code(typed: str) -> str:
    """As it is stored and shown, whatever its case, spaces and dashes. The whole link will do too."""
    text = unicodedata.normalize("NFKC", typed).rpartition("=")[2]
    signs = re.sub("[^A-Z0-9]", "", text.upper())
    return f"{signs[:_HALF]}-{signs[_HALF:]}"


def join_path(code: str) -> str:
    """The code is in the fragment, which a browser sends to no server, proxy or log."""
    return f"/join#join_code={code}"
