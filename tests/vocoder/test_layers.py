from itertools import product

import pytest
import torch

from aligncli.vocoder.generator import Generator, GeneratorConfig, location_variable_convolution
from aligncli.vocoder.layers import Conv, Padding, Upsample
from aligncli.vocoder.streams import overlapped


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
        x, padding = torch.randn(1, 2, length), Padding(causal)
        for reflect in (False, True):
            conv = Conv(2, 3, stride + extra, padding, dilation=dilation, reflect=reflect)
            assert conv(x).shape == (1, 3, length)
        assert changed(Conv(2, 3, stride + extra, padding), x, length - 1)
        assert Upsample(2, 3, stride, padding)(x).shape == (1, 3, length * stride)


def test_causal_layers_react_at_once_and_never_before():
    x, padding = torch.randn(1, 4, 24), Padding(True)
    conv = Conv(4, 4, 5, padding, dilation=2, reflect=True).eval()
    upsample = Upsample(4, 4, 3, padding)
    for at in range(24):
        assert changed(conv, x, at)[0] == at
        assert changed(upsample, x, at)[0] == at * 3


def test_centred_layers_look_equally_far_each_way():
    x = torch.randn(1, 4, 24)
    assert changed(Conv(4, 4, 3, Padding(), dilation=3), x, 10) == [7, 10, 13]
    assert changed(Upsample(4, 4, 2, Padding()), x, 10) == [19, 20, 21, 22]


@pytest.mark.parametrize("depthwise", [False, True])
def test_later_input_cannot_change_a_causal_generators_earlier_output(depthwise):
    generator = small(causal=True, fold=2, excited=True, depthwise=depthwise)
    mel, noise, source = (torch.randn(1, 20, *s).double() for s in [(6,), (2,), (12,)])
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


@pytest.mark.parametrize("causal", [False, True])
def test_an_excitation_reaches_no_further_than_the_stated_context(causal):
    generator = small(causal=causal, fold=2, excited=True, depthwise=True)
    mel, noise, excitation = (torch.randn(1, 160, width).double() for width in (6, 2, 12))
    frames = changed(lambda x: generator(mel, noise, x), excitation, 80, 1)
    assert 0 < max(abs(frame - 80) for frame in frames) <= generator.config.context


def test_a_depthwise_kernel_is_a_full_one_that_mixes_no_channels():
    x, kernel, bias = torch.randn(2, 3, 20), torch.randn(2, 1, 6, 3, 5), torch.randn(2, 6, 5)
    full = kernel * torch.eye(3).repeat(1, 2)[..., None, None]
    made, expected = (location_variable_convolution(x, k, bias, Padding()) for k in (kernel, full))
    torch.testing.assert_close(made, expected)


def test_overlapped_chunks_equal_the_whole_however_they_are_cut():
    def blur(x):
        return torch.nn.functional.avg_pool1d(x.T, 7, 1, 3).T

    for length, block, chunk in product([1, 6, 7, 30], [1, 4, 50], [1, 2, 7, 100]):
        x = torch.randn(length, 2)
        parts = overlapped(blur, x.split(block), context=3, chunk=chunk)
        torch.testing.assert_close(torch.cat(list(parts)), blur(x))
