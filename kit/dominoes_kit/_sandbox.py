"""What the service uses of the sandbox. `_wasm` says how it works."""

from dominoes_kit._players.sandboxed import SandboxedPlayer
from dominoes_kit._trials import LogEntry, Trial, TrialGame, check, try_out
from dominoes_kit._wasm import limits
from dominoes_kit._wasm.cache import runtime_is_built
from dominoes_kit._wasm.code import KIND_BY_MEDIA_TYPE, Code, Kind, SandboxError
from dominoes_kit._wasm.process import Sandbox, build_runtime

__all__ = [
    "KIND_BY_MEDIA_TYPE",
    "Code",
    "Kind",
    "LogEntry",
    "Sandbox",
    "SandboxError",
    "SandboxedPlayer",
    "Trial",
    "TrialGame",
    "build_runtime",
    "check",
    "limits",
    "runtime_is_built",
    "try_out",
]
