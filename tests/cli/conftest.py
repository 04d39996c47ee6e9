import pytest
from planted import EvenAligner

from aligncli.cli import running


@pytest.fixture
def even(monkeypatch, tmp_path):
    """Puts an aligner with predictable results behind the commands."""
    aligner = EvenAligner(tmp_path / "calls.log")
    monkeypatch.setattr(running, "load_aligner", lambda *options: aligner)
    return aligner
