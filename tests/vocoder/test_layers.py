from itertools import product

import pytest
import torch

from aligncli.vocoder.generator import Generator, GeneratorConfig
from aligncli.vocoder.layers import Conv, Front, Style, Upsample
from aligncli.vocoder.streams import overlapped

NORMS = ["none", "weight", "spectral", "group"]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def changed(function, x, at, dim=-1):
    """The steps of the output that move when one step of the input does."""
    other = x.clone()
    other.select(dim, at).add_(10 * torch.randn_like(x.select(dim, at)))
    moved = (function(x) != function(other)).movedim(dim, 0).flatten(1)
    return moved.any(1).nonzero().flatten().tolist()


def small(**changes):
    shape = {"strides": (3, 2), "kernel_sizes": (3, 3), "dilations": ((1, 3), (1, 9))}
    sizes = {"mels": 6, "noise_channels": 2, "channels": 4, "predictor_channels": 8}
    return Generator(GeneratorConfig(**shape, **sizes, **changes)).double().eval()


@pytest.mark.parametrize("causal", [False, True])
def test_no_sample_is_lost(causal):
    for length, stride, extra, dilation in product([1, 2, 7, 24], [1, 2, 5], [0, 1, 4], [1, 3]):
        x, style = torch.randn(1, 2, length), Style(causal)
        for reflect in (False, True):
            conv = Conv(
                2, 3, stride + extra, style, stride=stride, dilation=dilation, reflect=reflect
            )
            assert conv(x).shape == (1, 3, -(-length // stride))
        assert changed(Conv(2, 3, stride + extra, style, stride=stride), x, length - 1)
        assert Upsample(2, 3, stride, style)(x).shape == (1, 3, length * stride)


@pytest.mark.parametrize("norm", NORMS)
def test_causal_layers_react_at_once_and_never_before(norm):
    x, style = torch.randn(1, 4, 24), Style(True, norm)
    conv = Conv(4, 4, 5, style, dilation=2, reflect=True).eval()
    strided, upsample = Conv(4, 4, 6, style, stride=3).eval(), Upsample(4, 4, 3, style).eval()
    for at in range(24):
        assert changed(conv, x, at)[0] == at
        assert changed(strided, x, at)[0] == at // 3
        assert changed(upsample, x, at)[0] == at * 3


def test_centred_layers_look_equally_far_each_way():
    x = torch.randn(1, 4, 24)
    assert changed(Conv(4, 4, 3, Style(), dilation=3), x, 10) == [7, 10, 13]
    assert changed(Upsample(4, 4, 2, Style()), x, 10) == [19, 20, 21, 22]


@pytest.mark.parametrize("norm", NORMS)
def test_later_input_cannot_change_a_causal_generators_earlier_output(norm):
    generator = small(causal=True, norm=norm, front=(1, 2), fold=2, sources=1)
    mel, noise, source = (torch.randn(1, 20, *s).double() for s in [(6,), (2,), (12, 1)])
    assert generator(mel, noise, source).shape == (1, 20, 12)
    for at in (1, 9, 19):
        assert changed(lambda x: generator(x, noise, source), mel, at, 1)[0] == at
        assert changed(lambda x: generator(mel, x, source), noise, at, 1)[0] == at
        assert changed(lambda x: generator(mel, noise, x), source, at, 1)[0] == at


@pytest.mark.parametrize("causal", [False, True])
def test_a_generator_looks_no_further_than_its_stated_context(causal):
    generator = small(causal=causal)
    mel, noise = torch.randn(1, 160, 6).double(), torch.randn(1, 160, 2).double()
    frames = changed(lambda x: generator(x, noise), mel, 80, 1)
    frames += changed(lambda x: generator(mel, x), noise, 80, 1)
    assert 0 < max(abs(frame - 80) for frame in frames) <= generator.config.context


@pytest.mark.parametrize(("causal", "norm"), list(product([False, True], NORMS)))
def test_the_front_streams(causal, norm):
    front, frames = Front(8, (1, 3), Style(causal, norm)).eval(), torch.randn(50, 8)
    streamed = torch.cat(list(front.stream(frames.split(11), chunk=7)))
    torch.testing.assert_close(streamed, front(frames[None])[0], atol=1e-5, rtol=0)


def test_overlapped_chunks_equal_the_whole_however_they_are_cut():
    def blur(x):
        return torch.nn.functional.avg_pool1d(x.T, 7, 1, 3).T

    for length, block, chunk in product([1, 6, 7, 30], [1, 4, 50], [1, 2, 7, 100]):
        x = torch.randn(length, 2)
        parts = overlapped(blur, x.split(block), context=3, chunk=chunk)
        torch.testing.assert_close(torch.cat(list(parts)), blur(x))
