import pytest

from tests.groups.classes import Class


@pytest.fixture
def group(house):
    return Class()
