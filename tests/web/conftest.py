import pytest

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
