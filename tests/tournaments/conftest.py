from functools import partial

import pytest

from tests.support.api import Api, make_bot
from tests.tournaments.events import Event, make_director

NAMES = ("ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal")


@pytest.fixture
def director(house):
    return make_director()


@pytest.fixture
def new_event(director):
    return partial(Event, director)


@pytest.fixture
def bots(house):
    """Makes this many bots, named in alphabetical order, and gives their callers by name."""
    return lambda count, **settings: {name: Api(make_bot(name, **settings)) for name in NAMES[:count]}
