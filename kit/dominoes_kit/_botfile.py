"""Loads a bot by its name, or from an author's file."""

import inspect
import itertools
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from dominoes_kit._bot import Bot, Chooser
from dominoes_kit.bots import BOTS
from dominoes_kit.errors import KitError

_module_numbers = itertools.count()


def load_bot(name: str) -> Bot:
    """A built-in bot by its name, or the `choose` of a Python file."""
    if built_in := BOTS.get(name.strip().lower().removeprefix("house-")):
        return Bot(name, built_in)
    path = next((path for path in map(Path, (name, f"{name}.py")) if path.expanduser().is_file()), None)
    if path is None:
        raise KitError(f"there is no file {name}, and no built-in bot of that name ({', '.join(BOTS)})")
    choose = getattr(_run_file(path.expanduser()), "choose", None)
    if not callable(choose):
        raise KitError(f"{path} has no function named choose; define choose(view) at its top level")
    return Bot(name, _as_chooser(choose, path))


def _run_file(path: Path) -> ModuleType:
    module = ModuleType(f"dominoes_bot_{next(_module_numbers)}")
    module.__file__ = str(path.resolve())
    # Dataclasses and pickle look a class's module up by name.
    sys.modules[module.__name__] = module
    source = path.read_bytes()
    try:
        with _own_imports(path.resolve().parent):
            exec(compile(source, module.__file__, "exec"), module.__dict__)
    except SyntaxError as error:
        where = path if error.filename in (None, module.__file__) else error.filename
        line = f", line {error.lineno}" if error.lineno else ""
        raise KitError(f"{where}{line}: {type(error).__name__}: {error.msg}") from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = "".join(
            [f", line {frame.lineno}" for frame in frames if frame.filename == module.__file__][-1:]
        )
        raise KitError(f"{path}{line}: {type(error).__name__}: {error}") from error
    return module


@contextmanager
def _own_imports(folder: Path) -> Iterator[None]:
    """Let a bot import the modules beside it, without sharing them with another version of itself."""
    known = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.path.append(str(folder))
        for name in set(sys.modules) - known:
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            beside = folder / name.partition(".")[0]
            if file == beside.with_suffix(".py") or file.is_relative_to(beside):
                del sys.modules[name]


def _as_chooser(choose: Callable[..., object], path: Path) -> Chooser:
    if inspect.iscoroutinefunction(choose):
        raise KitError(f"{path}: choose must be an ordinary function, not an async one")
    signature = inspect.signature(choose)
    with suppress(TypeError):
        if "rng" in signature.parameters:
            signature.bind(None, rng=None)
            return lambda view, rng: choose(view, rng=rng)
        signature.bind(None)
        return lambda view, rng: choose(view)
    taken = ", ".join(signature.parameters)
    raise KitError(f"{path}: choose takes ({taken}), but must take (view) or (view, rng)")
