import wave

import numpy as np
import pytest
import soundfile

from aligncli.errors import InputError
from aligncli.vocoder import wav


def test_other_readers_get_the_samples_back_and_overloads_do_not_wrap(tmp_path):
    samples, path = np.random.default_rng(0).normal(0, 0.7, (999, 2)), tmp_path / "x.wav"
    path.write_bytes(b"".join(wav.encode(np.array_split(samples, 4), 999, 24000, 2)))
    read, rate = soundfile.read(path)
    np.testing.assert_allclose(read, samples.clip(-1, 1), atol=4e-5)
    with wave.open(str(path)) as file:
        assert (rate, file.getnframes(), file.getnchannels()) == (24000, 999, 2)
    assert int.from_bytes(path.read_bytes()[4:8], "little") == path.stat().st_size - 8

    assert wav.is_ours(path)
    soundfile.write(path, samples, rate)
    assert not wav.is_ours(path)


def test_more_than_the_format_holds_is_refused_before_any_work():
    with pytest.raises(InputError, match="at most 18.6 h"):
        next(wav.encode([], 19 * 3600 * 16000, 16000, 2))
