import pytest
import torch

from aligncli import SetupError
from aligncli.acoustic import device


@pytest.fixture
def broken_gpu(monkeypatch):
    """torch reports a GPU, but the first work on it fails, as it does in a build for the CPU."""
    if torch.cuda.is_available():
        pytest.skip("needs a machine with no GPU")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)


def test_auto_falls_back_to_the_cpu_with_one_line(broken_gpu, caplog):
    assert device.choose_device("auto").type == "cpu"
    (line,) = caplog.text.splitlines()
    assert "the GPU cannot be used (" in line


def test_a_gpu_that_was_asked_for_must_work(broken_gpu):
    with pytest.raises(SetupError, match="the GPU cannot be used"):
        device.choose_device("cuda")


def test_a_device_that_works_passes_the_trial():
    assert device._try_out(torch.device("cpu")) is None
