import pytest
from planted import EvenAligner
from typer.testing import CliRunner

from aligncli.cli import app, running


@pytest.fixture
def cli():
    def run(*arguments, input=None):
        return CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)

    return run


@pytest.fixture
def even(monkeypatch, tmp_path):
    """Puts an aligner with predictable results behind the commands."""
    aligner = EvenAligner(tmp_path / "calls.log")
    monkeypatch.setattr(running, "load_aligner", lambda *options: aligner)
    return aligner
