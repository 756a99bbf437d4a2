from collections.abc import Iterator
from pathlib import Path

import pytest
import relata
from samples import EXAMPLES, MODEL, sample_examples


@pytest.fixture
def model() -> relata.Engine:
    return relata.open(MODEL, device="cpu")


@pytest.fixture
def index(tmp_path: Path) -> Iterator[relata.Index]:
    with relata.Index(tmp_path / "index") as index:
        index.add(EXAMPLES)
        yield index


@pytest.fixture(scope="session")
def sample_index(tmp_path_factory: pytest.TempPathFactory) -> Path:
    path = tmp_path_factory.mktemp("sample") / "sample.index"
    with relata.Index(path) as index:
        index.add(sample_examples())
    return path
