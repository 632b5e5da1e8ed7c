import pytest
from serving import served


@pytest.fixture(scope="session")
def server():
    with served("pretrained", "heuristic", "--seed", "1", "--worlds", "8") as running:
        yield running
