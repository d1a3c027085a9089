import pytest

from blueprint_props import Hall


@pytest.fixture
def hall(project):
    return Hall(project)
