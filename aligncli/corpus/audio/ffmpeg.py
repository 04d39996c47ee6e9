"""M4A, MP4, WebM and other containers, through PyAV.

Time is the container's, as a player shows it: sound that starts late, or drops out for a while,
is padded with silence.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

from aligncli.corpus.audio.decoder import (
    CUT_SHORT,
    PREROLL_SECONDS,
    Header,
    Unsupported,
    check_limits,
)
from aligncli.errors import InputError

# No playlists, which could name other files or addresses.
FORMATS = "mov,matroska,mp3,flac,ogg,wav,aac,ac3,amr,asf,avi,caf,mpeg,mpegts,nistsphere,wv"
STARTING_AT_ZERO = {"mov", "matroska"}  # other formats' clocks start anywhere
JITTER_SECONDS = 0.03  # timestamps are rounded, so only a larger jump is a real one


class FfmpegDecoder:
    def __init__(self, path: Path) -> None:
        options = {"format_whitelist": FORMATS, "protocol_whitelist": "file"}
        try:
            self.container = av.open(f"file:{path}", options=options)
        except (av.FFmpegError, UnicodeError):
            raise Unsupported("it is damaged, or is not audio in a known format") from None
        streams = [stream for stream in self.container.streams.audio if stream.codec_context]
        self.format = self.container.format.name.split(",")[0]
        if not streams:
            self.close()
            if self.format == "nistsphere":  # such as µ-law that shorten has compressed
                raise InputError("its coding cannot be decoded here: convert it with sph2pipe")
            raise InputError("it has no audio track")
        # The track that a player starts with, in a film that has dubs or a commentary.
        self.stream = max(streams, key=lambda x: av.stream.Disposition.default in x.disposition)
        self.rate, self.channels = self.stream.cctx.rate, self.stream.cctx.channels
        self.tick = float(self.stream.time_base or 0)
        self.seekable = self.stream.codec_context.name != "shorten"  # it has no timestamps
        first = 0 if self.format in STARTING_AT_ZERO else self.container.start_time or 0
        self.origin = first / av.time_base  # the timestamp, in seconds, of the first sample
        self.at_start = True
        if self.stream.codec_context.name == "vorbis" and self.format == "matroska":
            self._skip_vorbis_delay()

    def measure(self) -> Header:
        stated = self._stated_end()
        check_limits(self.rate, stated or 0)
        if not self.seekable:
            return Header(self.rate, self.channels, stated or 0)
        end = 0
        try:
            for packet in self.container.demux(self.stream):
                if packet.pts is not None:
                    end = max(end, self._sample(packet.pts + (packet.duration or 0)))
                    check_limits(self.rate, end)
        except av.FFmpegError:
            raise InputError(CUT_SHORT) from None
        if stated and stated - end > self.rate // 2:
            raise InputError(CUT_SHORT)
        return Header(self.rate, self.channels, min(end, stated or end))

    def read(self, start: int, count: int, size: int) -> Iterator[np.ndarray]:
        pieces = self._pieces(start)
        at, samples = start, np.zeros((0, self.channels), np.float32)
        for first in range(start, start + count, size):
            block = np.zeros((min(size, start + count - first), self.channels), np.float32)
            while True:
                low, high = max(at, first), min(at + len(samples), first + len(block))
                if low < high:
                    block[low - first : high - first] = samples[low - at : high - at]
                if at + len(samples) >= first + len(block):
                    break
                if (piece := next(pieces, None)) is None:
                    if start + count - at - len(samples) > self.rate // 2:
                        raise InputError(CUT_SHORT)
                    break
                at, samples = piece
            yield block

    def close(self) -> None:
        self.container.close()

    def _skip_vorbis_delay(self) -> None:
        """Vorbis's first packet makes no sound, yet muxers give it a few milliseconds."""
        with suppress(av.FFmpegError):
            frame = next(self._frames(), None)
            if frame and frame.pts and frame.pts * self.tick < JITTER_SECONDS:
                self.origin = frame.pts * self.tick
        self.at_start = False

    def _sample(self, timestamp: int) -> int:
        return round((timestamp * self.tick - self.origin) * self.rate)

    def _stated_end(self) -> int | None:
        if self.format in ("mov", "flac", "nistsphere") and self.stream.duration:
            return self._sample((self.stream.start_time or 0) + self.stream.duration)
        if self.format == "matroska" and len(self.container.streams) == 1:
            return round((self.container.duration or 0) / av.time_base * self.rate)
        return None

    def _pieces(self, start: int) -> Iterator[tuple[int, np.ndarray]]:
        """Each decoded frame's position and [samples, channels], from some way before `start`."""
        seconds = start / self.rate - PREROLL_SECONDS
        convert, shape, at = None, None, None
        try:
            if seconds > 0 or not self.at_start:
                target = round((seconds + self.origin) / self.tick) if seconds > 0 else 0
                self.container.seek(target, stream=self.stream)
            self.at_start = False
            for frame in self._frames():
                stamped = None if frame.pts is None else self._sample(frame.pts)
                if at is None or abs((stamped or at) - at) > JITTER_SECONDS * self.rate:
                    at = stamped or 0
                if shape != (shape := (frame.format.name, frame.layout.name, frame.rate)):
                    convert = av.AudioResampler("flt", self.stream.cctx.layout, self.rate)
                for converted in convert.resample(frame) if convert else ():
                    yield at, converted.to_ndarray().reshape(-1, self.channels)
                    at += converted.samples
        except av.FFmpegError as error:
            raise InputError(f"it is damaged: {error.strerror}") from None

    def _frames(self) -> Iterator[av.AudioFrame]:
        for packet in self.container.demux(self.stream):
            try:
                yield from packet.decode()  # type: ignore[misc]
            except av.InvalidDataError:
                continue  # as a player does: the timestamps keep what follows in its place
