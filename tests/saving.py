"""Files as people and their programs save them."""

import av
import numpy as np
import pytest
import soundfile

saved_any_way = pytest.mark.parametrize(
    "save",
    [
        pytest.param(lambda text: text.encode(), id="utf-8"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="byte-order-mark"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("utf-16"), id="utf-16"),
        pytest.param(lambda text: ("\ufeff" + text).encode("utf-16-be"), id="utf-16-be"),
        pytest.param(lambda text: text.replace("\n", "\r\n").encode("cp1252"), id="windows"),
        pytest.param(lambda text: text.replace("\n", "\r").encode(), id="cr"),
        pytest.param(lambda text: ("\n" + text.replace("\n", " \n\n")).encode(), id="empty-rows"),
    ],
)


def lay_out(root, files):
    """Write text or bytes under each name. A number is that many channels of 2 s of noise."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, int):
            noise = np.random.default_rng(0).normal(0, 0.1, (16000, content))
            soundfile.write(path, noise, 8000, format="WAV")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def encode(path, samples, rate, codec, start=0.0, gap=None):
    """Mono samples in the container that `path` names. `gap` is seconds whose packets are lost."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None].astype("f"), format="flt", layout="mono")
        frame.rate, frame.pts = rate, round(start * rate)
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            if not (gap and gap[0] <= packet.pts * packet.time_base < gap[1]):
                container.mux(packet)
    return path


def short_textgrid(tiers, end=2):
    """From (name, [(start, end, label)]) pairs; entries of (time, label) make a point tier."""

    def written(value):
        return '"' + value.replace('"', '""') + '"' if isinstance(value, str) else repr(value)

    values = []
    for name, entries in tiers:
        kind = "TextTier" if entries and len(entries[0]) == 2 else "IntervalTier"
        values += [kind, name, 0, end, len(entries), *(x for entry in entries for x in entry)]
    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n{end}\n<exists>\n'
    return head + "\n".join(map(written, [len(tiers), *values])) + "\n"


def shorten_sphere(samples, rate, coding="pcm"):
    """Mono int16 as NIST SPHERE, in shorten's format with every block coded as differences."""

    def rice(value, bits):
        return "0" * (value >> bits) + format(value % 2**bits + 2**bits, "b")

    def number(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    # Little-endian 16-bit, one channel, blocks of 256, and no prediction, means or skipped bytes.
    bits = [number(value) for value in (5, 1, 256, 0, 0, 0)]
    differences = np.diff(samples.astype(int), prepend=0).tolist()
    for at in range(0, len(differences), 256):
        if len(block := differences[at : at + 256]) < 256:
            bits += [rice(5, 2), number(len(block))]
        bits += [rice(1, 2), rice(11, 3), *(rice(2 * x if x >= 0 else ~(2 * x), 12) for x in block)]
    stream = "".join(bits) + rice(4, 2)
    stream += "0" * (-len(stream) % 32)
    coding += ",embedded-shorten-v2.00"
    header = (
        f"NIST_1A\n   1024\nsample_count -i {len(samples)}\nsample_n_bytes -i 2\n"
        f"channel_count -i 1\nsample_byte_format -s2 01\nsample_rate -i {rate}\n"
        f"sample_coding -s{len(coding)} {coding}\nend_head\n"
    )
    return header.ljust(1024).encode() + b"ajkg\2" + int(stream, 2).to_bytes(len(stream) // 8)
