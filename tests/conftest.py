from pathlib import Path

import pytest
from typer.testing import CliRunner

from aligncli.cli import app

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """Speech and tools that are kept beside the checkout, where there are any."""
    if not (ROOT.parent / "shared" / "data").is_dir():
        pytest.skip("needs the ../shared folder")
    return ROOT.parent / "shared"


@pytest.fixture(scope="session")
def example():
    return ROOT / "examples" / "corpus"


@pytest.fixture(scope="session")
def aligner():
    from aligncli import Aligner

    return Aligner.load(device="cpu")


@pytest.fixture
def cli():
    def run(*arguments, input=None):
        return CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)

    return run
