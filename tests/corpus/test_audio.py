import os
import struct
import tracemalloc

import av
import numpy as np
import pytest
import soundfile
from saving import encode, shorten_sphere
from scipy.signal import correlate

from aligncli.corpus import Audio
from aligncli.errors import InputError


def sweep(rate, seconds=4):
    """The same sound at any rate. It never repeats, so a shift shows."""
    time = np.arange(round(rate * seconds)) / rate
    return 0.3 * np.sin(2 * np.pi * (200 * time + 1200 * time**2 / seconds))


def lag(samples, reference):
    return correlate(samples, reference).argmax() - len(reference) + 1


def write(path, samples, rate=16000, subtype=None):
    soundfile.write(path, samples, rate, subtype)
    return path


@pytest.mark.parametrize(
    ("name", "rate", "subtype"),
    [
        ("x.wav", 8000, "ULAW"),
        ("x.wav", 8000, "PCM_U8"),
        ("x.wav", 44100, "PCM_24"),
        ("x.wav", 48000, "PCM_16"),
        ("x.wav", 96000, "DOUBLE"),
        ("x.flac", 22050, "PCM_16"),
        ("x.aiff", 11025, "PCM_32"),
        ("x.nist", 16000, "PCM_16"),
        ("x.mp3", 44100, "MPEG_LAYER_III"),
        ("x.ogg", 32000, "VORBIS"),
        ("x.ogg", 48000, "OPUS"),
    ],
)
def test_every_format_gives_the_same_sound_at_the_same_time(tmp_path, name, rate, subtype):
    audio = Audio.open(write(tmp_path / name, sweep(rate), rate, subtype))
    samples = audio.read(16000)
    assert (audio.duration, samples.shape, samples.dtype) == (4, (64000,), np.float32)
    assert lag(samples, sweep(16000)) == 0
    assert np.std(samples - sweep(16000)) < 0.03


@pytest.mark.parametrize(("name", "codec"), [("x.m4a", "aac"), ("x.webm", "libopus")])
@pytest.mark.parametrize("start", [0, 0.75])
def test_a_container_is_read_on_its_own_timeline(tmp_path, name, codec, start):
    audio = Audio.open(encode(tmp_path / name, sweep(48000), 48000, codec, start))
    assert audio.duration == pytest.approx(4 + start, abs=0.03)
    assert lag(audio.read(16000), sweep(16000)) / 16000 == pytest.approx(start, abs=0.0015)
    segment = Audio.open(tmp_path / name, 2.5, 1).read(16000)
    assert len(segment) == 16000
    assert lag(sweep(16000), segment) / 16000 == pytest.approx(2.5 - start, abs=0.0015)


@pytest.mark.parametrize(("default", "heard"), [(None, 0), (0, 0), (1, 1)])
def test_of_several_tracks_the_default_is_read_or_else_the_first(tmp_path, default, heard):
    with av.open(str(tmp_path / "film.mkv"), "w") as film:
        tracks = [film.add_stream("pcm_f32le", 16000, layout="mono") for _ in range(2)]
        for number, track in enumerate(tracks):
            track.disposition = av.stream.Disposition.default.value if number == default else 0
        for number, track in enumerate(tracks):
            samples = np.full((1, 16000), number / 2, np.float32)
            frame = av.AudioFrame.from_ndarray(samples, "flt", "mono")
            frame.rate, frame.pts = 16000, 0
            film.mux(track.encode(frame))
    assert np.median(Audio.open(tmp_path / "film.mkv").read(16000)) == heard / 2


def test_a_dropout_does_not_move_what_follows(tmp_path):
    path = encode(tmp_path / "x.webm", sweep(48000), 48000, "libopus", gap=(1, 1.5))
    samples = Audio.open(path).read(16000)
    assert np.abs(samples[17000:23000]).max() < 1e-3
    assert abs(lag(samples[32000:], sweep(16000)[32000:])) <= 16


@pytest.mark.parametrize("name", ["x.wav", "x.flac", "x.mp3", "x.ogg"])
def test_blocks_and_segments_in_any_order_are_parts_of_the_whole(tmp_path, name, capfd):
    path = write(tmp_path / name, sweep(16000, 40))
    whole = soundfile.read(path, dtype="float32")[0]
    assert len(list(Audio.open(path).blocks(16000))) > 1
    np.testing.assert_allclose(Audio.open(path).read(16000), whole, atol=1e-5)
    starts = [*np.random.default_rng(0).integers(0, len(whole) - 8000, 12), 1, 0, 8000, 16000]
    for start in [*starts, len(whole) - 8000, len(whole) - 100]:
        segment = Audio.open(path, start / 16000, 0.5).read(16000)
        np.testing.assert_allclose(segment, whole[start : start + 8000], atol=1e-4)
    assert capfd.readouterr().err == ""


def test_resampling_leaves_no_seam_between_blocks():
    samples = Audio.from_samples(sweep(44100, 30), 44100).read(16000)
    np.testing.assert_allclose(samples[200:-200], sweep(16000, 30)[200:-200], atol=1e-3)


@pytest.mark.parametrize("noisy_first", [True, False])
def test_an_mp3_that_does_not_state_its_length_is_read_to_its_end(tmp_path, noisy_first):
    parts = [np.random.default_rng(0).normal(0, 0.2, 44100), np.zeros(44100 * 5)]
    data = write(tmp_path / "x.mp3", np.concatenate(parts[:: 1 if noisy_first else -1]), 44100)
    second_frame = (data := data.read_bytes()).index(data[:2], 200)
    (tmp_path / "bare.mp3").write_bytes(data[second_frame:])
    audio = Audio.open(tmp_path / "bare.mp3")
    assert audio.duration == pytest.approx(6, abs=0.06)
    assert len(audio.read(44100)) == audio.length


def test_joined_mp3_files_are_read_past_the_first(tmp_path):
    data = write(tmp_path / "x.mp3", sweep(44100), 44100).read_bytes()
    (tmp_path / "joined.mp3").write_bytes(data * 3)
    assert len(Audio.open(tmp_path / "joined.mp3").read(16000)) / 16000 == pytest.approx(
        12, abs=0.3
    )


@pytest.mark.parametrize(("left", "right"), [(1, 1), (1, 0), (0, 1), (1, -1), (-0.9, 1)])
def test_a_silent_or_inverted_channel_loses_nothing(tmp_path, left, right):
    path = write(tmp_path / "x.wav", np.outer(sweep(16000), [left, right]))
    for channel in None, 0, 1:
        samples = Audio.open(path, channel=channel).read(16000)
        assert abs(np.corrcoef(samples, sweep(16000))[0, 1]) > 0.999
        assert samples.std() > 0.1


def test_two_microphones_are_both_heard_unless_one_is_asked_for(tmp_path):
    first, second = sweep(16000), sweep(16000)[::-1]
    path = write(tmp_path / "x.wav", np.stack([first, second], 1))
    for channel, expected in (None, (first + second) / 2), (0, first), (1, second):
        np.testing.assert_allclose(
            Audio.open(path, 0, None, channel).read(16000), expected, atol=1e-4
        )


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30])
@pytest.mark.parametrize("channels", [1, 2])
def test_samples_that_are_not_numbers_are_refused(tmp_path, value, channels):
    samples = np.outer(sweep(16000), np.ones(channels))
    samples[37, 0] = value
    with pytest.raises(InputError, match=r"x.wav has samples that are NaN"):
        Audio.open(write(tmp_path / "x.wav", samples, subtype="FLOAT")).read(16000)


@pytest.mark.parametrize(
    "suffix", ["wav", "flac", "aiff", "w64", "rf64", "au", "nist", "mp3", "webm"]
)
def test_a_file_that_was_cut_short_is_refused(tmp_path, suffix):
    path = tmp_path / f"x.{suffix}"
    encode(path, sweep(48000), 48000, "libopus") if suffix == "webm" else write(path, sweep(16000))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut short"):
        Audio.open(path).read(16000)


def with_data_size(path, size):
    data = write(path, sweep(16000)).read_bytes()
    path.write_bytes(data[:40] + struct.pack("<I", size) + data[44:])
    return path


@pytest.mark.parametrize("size", [0, 2000, 10**6, 10**9])
def test_a_wav_header_that_lies_is_refused_on_opening(tmp_path, size):
    with pytest.raises(InputError, match="its header"):
        Audio.open(with_data_size(tmp_path / "x.wav", size))


@pytest.mark.parametrize("size", [0xFFFFFFFF, 0x7FFFF000, 0x80000000])
def test_a_wav_that_was_written_to_a_pipe_is_read(tmp_path, size):
    assert Audio.open(with_data_size(tmp_path / "x.wav", size)).duration == 4


def flac_claiming(path, length):
    data = bytearray(write(path, sweep(16000)).read_bytes())
    data[21:26] = ((data[21] & 0xF0) << 32 | length).to_bytes(5)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(("hours", "cause"), [(1, "cut short"), (25, "limit is 24 hours")])
def test_a_long_flac_is_checked_on_opening(tmp_path, hours, cause):
    with pytest.raises(InputError, match=cause):
        Audio.open(flac_claiming(tmp_path / "x.flac", hours * 3600 * 16000))


def test_a_flac_that_was_written_to_a_pipe_is_read(tmp_path):
    samples = Audio.open(flac_claiming(tmp_path / "x.flac", 0)).read(16000)
    np.testing.assert_allclose(samples, sweep(16000), atol=1e-4)


def test_memory_does_not_grow_with_the_recording(tmp_path):
    size = 3600 * 16000 * 2
    os.truncate(path := with_data_size(tmp_path / "x.wav", size), 44 + size)
    with path.open("r+b") as file:
        file.write(b"RIFF" + struct.pack("<I", 36 + size))
    tracemalloc.start()
    length = sum(map(len, Audio.open(path).blocks(16000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert length == size // 2
    assert peak < 20e6


def test_a_file_that_changes_is_read_anew(tmp_path):
    assert Audio.open(write(tmp_path / "x.wav", sweep(16000)), 1).read(16000).shape == (48000,)
    assert Audio.open(write(tmp_path / "x.wav", sweep(8000), 16000), 1).read(16000).shape == (
        16000,
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: write(path, np.zeros(0)), "empty"),
        (lambda path: path.write_text("not audio " * 99), "not audio in a known format"),
        (lambda path: path.write_text("ffconcat version 1.0\nfile y.wav\n"), "known format"),
        (lambda path: write(path, np.zeros(99), 1), "sample rate, 1 Hz"),
        (os.mkfifo, "not a file"),
    ],
)
def test_what_is_not_audio_is_named(tmp_path, make, cause):
    write(tmp_path / "y.wav", sweep(16000))
    make(tmp_path / "x.wav")
    with pytest.raises(InputError, match=rf"x\.wav.*{cause}"):
        Audio.open(tmp_path / "x.wav")


@pytest.mark.parametrize(
    ("offset", "duration"), [(4, 1), (-1, 1), (1, 0), (1, np.nan), (np.nan, 1)]
)
def test_a_segment_outside_the_file_is_refused(tmp_path, offset, duration):
    with pytest.raises(InputError, match="segment"):
        Audio.open(write(tmp_path / "x.wav", sweep(16000)), offset, duration)


@pytest.mark.parametrize("name", ["x.wav", "x.flac", "x.mp3", "x.ogg", "x.m4a", "x.webm"])
def test_damage_anywhere_gives_a_message_or_the_promised_length(tmp_path, name):
    path, random = tmp_path / name, np.random.default_rng(1)
    codec = {"x.m4a": "aac", "x.webm": "libopus"}.get(name)
    encode(path, sweep(16000, 1), 16000, codec) if codec else write(path, sweep(16000, 1))
    for trial in range(int(os.environ.get("TRIALS", 20))):
        data = np.fromfile(path, np.uint8)
        data[random.integers(0, [60, 600, len(data)][trial % 3], 4)] = random.integers(0, 256, 4)
        data.tofile(damaged := tmp_path / f"{trial}{path.suffix}")
        try:
            audio = Audio.open(damaged)
            assert sum(map(len, audio.blocks(audio.rate))) == audio.length
        except InputError as error:
            assert damaged.name in str(error)


def test_arrays_of_any_type_and_orientation():
    samples = sweep(16000)
    for array in samples, np.int16(samples * 2**15), np.stack([samples] * 2), samples[:, None]:
        np.testing.assert_allclose(Audio.from_samples(array, 16000).read(16000), samples, atol=1e-4)
    for array in np.zeros(0), np.zeros((2, 3, 4)), np.array(["a"]):
        with pytest.raises(InputError):
            Audio.from_samples(array, 16000)


@pytest.mark.parametrize("coding", ["shorten", "gsm", "mp3"])
def test_compressed_sphere_and_wav_files_whole_and_in_segments(tmp_path, coding):
    path, sound = tmp_path / "x.wav", sweep(8000)
    if coding == "shorten":
        path.write_bytes(shorten_sphere((sound * 32768).astype("i2"), 8000))
    elif coding == "gsm":
        write(path, sound, 8000, "GSM610")
    else:
        encode(path, sound, 8000, "libmp3lame")
    whole = Audio.open(path).read(8000)
    delay = lag(whole, sound)
    assert delay == (1105 if coding == "mp3" else 0)  # WAV has no field for the encoder's delay
    assert np.corrcoef(whole[delay:][: len(sound)], sound)[0, 1] > 0.95
    for start in 20000, 4000, 4001:
        segment = Audio.open(path, start / 8000, 1).read(8000)
        np.testing.assert_allclose(segment, whole[start : start + 8000], atol=0.01)


def test_shorten_that_cannot_be_decoded_is_named(tmp_path):
    samples = (sweep(8000) * 32768).astype("i2")
    (tmp_path / "ulaw.sph").write_bytes(shorten_sphere(samples, 8000, "ulaw"))
    (tmp_path / "cut.sph").write_bytes(shorten_sphere(samples, 8000)[:20000])
    for name, cause in ("ulaw.sph", "sph2pipe"), ("cut.sph", "damaged"):
        with pytest.raises(InputError, match=cause):
            Audio.open(tmp_path / name).read(8000)
