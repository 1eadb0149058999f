import random
from collections import defaultdict

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import dealing
from dominoes_service.web.example_positions import example
from ladders.actions import create_default_ladders
from tests.web.visiting import Visitor


@pytest.fixture
def stranger(house):
    return Visitor()


@pytest.fixture
def ada(house):
    return Visitor.named("ada")


@pytest.fixture
def bob(house):
    return Visitor.named("bob")


@pytest.fixture
def ladders(house):
    create_default_ladders()


@pytest.fixture
def shuffles(monkeypatch):
    """The order of the tiles for each label, whatever the seed: the same in every run, and open to change."""
    for name in engine.VARIANTS:
        example(name)  # It tries deals until one suits, so it is cached while they still differ.
    rng = random.Random(1)
    orders = defaultdict(lambda: rng.sample(engine.TILES, len(engine.TILES)))
    monkeypatch.setattr(dealing, "tile_order", lambda seed, label: tuple(orders[label]))
    return orders
