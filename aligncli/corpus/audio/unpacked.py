"""Random access to codecs that only decode from the start, such as shorten and GSM."""

from collections.abc import Iterator
from contextlib import closing
from tempfile import TemporaryFile

import numpy as np

from aligncli.corpus.audio.decoder import BLOCK_SAMPLES, Decoder, Header
from aligncli.files import naming_full_tmpdir


class UnpackedDecoder:
    """Decodes the whole file once, into a temporary one. Threads may share it."""

    seekable = True

    def __init__(self, decoder: Decoder, header: Header) -> None:
        self.header = header
        with closing(decoder), naming_full_tmpdir(), TemporaryFile() as file:
            for block in decoder.read(0, header.length, BLOCK_SAMPLES // header.channels):
                file.write(block.tobytes())
            file.flush()
            self.samples = np.memmap(file, block.dtype, "r", shape=(header.length, header.channels))

    def measure(self) -> Header:
        return self.header

    def read(self, start: int, count: int, size: int) -> Iterator[np.ndarray]:
        samples = self.samples[start : start + count]
        return (np.array(samples[at : at + size]) for at in range(0, count, size))

    def close(self) -> None:
        """The temporary file goes with the last reference to this decoder."""
