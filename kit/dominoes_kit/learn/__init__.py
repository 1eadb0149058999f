"""What a bot is trained with.

`Encoding` needs only the standard library, so that a trained bot can use it wherever it plays. The other
names need the extra `learn`, and are imported when they are first asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._encoding import ENCODING_VERSION, Encoding

if TYPE_CHECKING:
    from ._aec import aec_env
    from ._gym import gym_env
    from ._simulator import Simulator

__all__ = ["ENCODING_VERSION", "Encoding", "Simulator", "aec_env", "gym_env"]

# Each name's module, and the libraries that it needs.
_WITH_THE_EXTRA = {
    "Simulator": ("._simulator", "numpy"),
    "aec_env": ("._aec", "pettingzoo"),
    "gym_env": ("._gym", "gymnasium"),
}


def __getattr__(name: str) -> object:
    if name not in _WITH_THE_EXTRA:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from dominoes_kit._extras import require_extra  # The sandbox has no such module.

    module, *libraries = _WITH_THE_EXTRA[name]
    require_extra("learn", *libraries)
    return getattr(import_module(module, __name__), name)
