"""Read a video file frame by frame, in constant memory."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer

from violencezoo.errors import VideoError
from violencezoo.video.clock import DEFAULT_FPS, Clock
from violencezoo.video.find import find_videos
from violencezoo.video.frame import Frame
from violencezoo.video.pool import stop_if_abandoned
from violencezoo.video.thinning import FileThinner

MAX_PIXELS = 8192 * 8192
MAX_GAP_S = 60.0
"""A picture is not held on screen longer than this: the rest of the gap is left unscored."""

_MAX_WARNINGS = 20
_THREADED_PIXELS, _MAX_THREADS = 1280 * 720, 4
_MISSING_TAIL_S = 0.5
# An open group of pictures starts with frames that need the group before it.
_SEEK_MARGIN_S = 1.0
_SEEKABLE_FORMATS = {"mov", "matroska", "avi"}
# FFmpeg draws text files as video, and follows playlists to other files.
_NOT_VIDEO_FORMATS = {"tty", "bin", "xbin", "adf", "idf", "hls", "dash", "concat", "sdp"}
_PICTURE_FORMATS = {"image2", "png_pipe", "bmp_pipe", "tiff_pipe", "webp_pipe"}


class VideoReader:
    """The frames of a file. `warnings` and `duration_s` are complete once `frames` has run to its end."""

    def __init__(
        self, path: str | Path, *, fps: float | None = None, threads: int = 1, sample_fps: float | None = None
    ) -> None:
        """`fps` is the rate of a raw stream, which has no timestamps. `threads` decode pictures of 720p or more.

        With `sample_fps`, frames that sampling the whole file by time at that rate would not take may be left out.
        """
        if fps is not None and not 0.1 <= fps <= 1000:
            raise VideoError(f"{path}: a frame rate of {fps} is outside 0.1 to 1000")
        self.name = str(path)
        """The path as it was given."""
        self.path = Path(path)
        self.warnings: list[str] = []
        self.duration_s = 0.0
        self._fps = fps
        self._threads = threads
        self._sample_fps = sample_fps

    def frames(self, start_s: float = 0.0, end_s: float | None = None) -> Iterator[Frame]:
        """Each frame that is shown from `start_s` until `end_s`. Times count from the file's first frame."""
        self.warnings, self.duration_s = [], 0.0
        until_s = math.inf if end_s is None else end_s - 1e-6
        held: Frame | None = None  # on screen at start_s, although it began earlier
        count = 0
        for frame in self._frames_from(start_s):
            count += 1
            if frame.time_s < start_s - 1e-6:
                held = frame
                continue
            if held is not None and frame.time_s > start_s + 1e-6:
                yield held
            held = None
            if frame.time_s >= until_s:
                return
            yield frame
        if count == 0:
            raise VideoError(f"{self.path}: no frame could be decoded")
        if held is not None:
            if start_s >= self.duration_s:
                raise VideoError(f"{self.path}: ends at {self.duration_s:.1f} s, before the start at {start_s:g} s")
            yield held

    def _frames_from(self, start_s: float) -> Iterator[Frame]:
        """Frames from `start_s` or earlier: by seeking where that is exact, otherwise from the beginning."""
        if start_s > _SEEK_MARGIN_S:
            with self.open() as (container, stream):
                clock = Clock(stream, self._fps)
                if self._seek(container, stream, clock, start_s - _SEEK_MARGIN_S):
                    frames = self._decode(container, stream, clock)
                    first = next(frames, None)
                    if first is not None and 0 < first.time_s <= start_s:
                        yield from chain([first], frames)
                        return
        with self.open() as (container, stream):
            yield from self._decode(container, stream, Clock(stream, self._fps), None if start_s else self._sample_fps)

    @staticmethod
    def _seek(container: InputContainer, stream: av.VideoStream, clock: Clock, time_s: float) -> bool:
        if container.format.name.split(",")[0] not in _SEEKABLE_FORMATS:
            return False
        try:
            clock.stamp(next(container.decode(stream)))
            container.seek(clock.stream_time(time_s), stream=stream)
        except (av.FFmpegError, StopIteration):
            return False
        clock.forget_position()
        return True

    @contextmanager
    def open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        """The file and its video stream, once they have passed the checks on kind and size."""
        if self.path.is_dir():
            raise VideoError(f"{self.path}: is a folder{'' if find_videos(self.path) else ' with no videos in it'}")
        if not self.path.is_file():
            cause = "not a regular file" if self.path.exists() else "no such file"
            raise VideoError(f"{self.path}: {cause}")
        if self.path.stat().st_size == 0:
            raise VideoError(f"{self.path}: the file is empty")
        limits = {"max_pixels": str(MAX_PIXELS)}
        try:
            container = av.open(f"file:{self.path}", options={"protocol_whitelist": "file", **limits})
        except av.FFmpegError as error:
            raise VideoError(f"{self.path}: not a video, or damaged beyond reading ({error.strerror})") from None
        with container:
            stream = self._video_stream(container)
            stream.codec_context.options = {**limits}
            is_large = stream.codec_context.width * stream.codec_context.height >= _THREADED_PIXELS
            stream.codec_context.thread_count = min(self._threads, _MAX_THREADS) if is_large else 1
            stream.codec_context.thread_type = "AUTO"
            yield container, stream

    def _video_stream(self, container: InputContainer) -> av.VideoStream:
        if container.format.name in _NOT_VIDEO_FORMATS:
            raise VideoError(f"{self.path}: a text file or playlist, not a video")
        if container.format.name in _PICTURE_FORMATS:
            raise VideoError(f"{self.path}: a single picture, not a video")
        streams = [s for s in container.streams.video if av.stream.Disposition.attached_pic not in s.disposition]
        if not streams:
            raise VideoError(f"{self.path}: has no video track")
        stream = streams[0]
        if stream.codec_context is None:
            raise VideoError(f"{self.path}: its video codec is not supported")
        width, height = stream.codec_context.width, stream.codec_context.height
        if width * height > MAX_PIXELS:
            raise VideoError(f"{self.path}: {width}x{height} is over the limit of {MAX_PIXELS:,} pixels")
        return stream

    def _decode(
        self, container: InputContainer, stream: av.VideoStream, clock: Clock, sample_fps: float | None = None
    ) -> Iterator[Frame]:
        if clock.rate_is_assumed:
            self._warn(f"the file states no frame rate, so {DEFAULT_FPS:g} fps is assumed; --fps sets it")
        last: Frame | None = None
        damaged_from_s: float | None = None
        thinner = FileThinner(stream, sample_fps)
        for picture in _pictures(stream, thinner.marked(_packets(container, stream))):
            stop_if_abandoned()
            if damaged_from_s is None and (picture is None or picture.is_corrupt):
                damaged_from_s = last.end_s if last else 0.0
            if picture is None:
                continue
            frame = clock.stamp(picture)
            thinner.follow(frame)
            if damaged_from_s is not None and picture.key_frame and frame.time_s > damaged_from_s + 1e-6:
                self._warn(f"damaged from {damaged_from_s:.1f} s to {frame.time_s:.1f} s: pictures lost or smeared")
                damaged_from_s = None
            interval_s = frame.time_s - last.time_s if last else 0.0
            if interval_s > MAX_GAP_S:
                self._warn(f"no pictures from {frame.time_s - interval_s:.1f} s to {frame.time_s:.1f} s")
                thinner.stop()  # the sampler's ticks start afresh
            # Containers often give the last frame of a slow stretch the fastest stretch's duration.
            self.duration_s = frame.time_s + max(frame.duration_s, interval_s if interval_s <= 1 else 0)
            last = frame
            yield frame
        self._check_ending(_stated_duration_s(container, stream), damaged_from_s)

    def _check_ending(self, stated_s: float, damaged_from_s: float | None) -> None:
        if stated_s > self.duration_s + _MISSING_TAIL_S:
            lost_from_s = self.duration_s if damaged_from_s is None else damaged_from_s
            self._warn(f"cut short: pictures lost from {lost_from_s:.1f} s to the stated end at {stated_s:.1f} s")
        elif damaged_from_s is not None and damaged_from_s < self.duration_s - 1e-6:
            self._warn(f"damaged from {damaged_from_s:.1f} s to {self.duration_s:.1f} s: pictures lost or smeared")

    def _warn(self, message: str) -> None:
        if len(self.warnings) < _MAX_WARNINGS:
            self.warnings.append(message)
        elif len(self.warnings) == _MAX_WARNINGS:
            self.warnings.append("more faults follow; they are not listed")


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet | None]:
    """Ends with None if the rest of the file cannot be read."""
    try:
        # An empty packet with a timestamp is a dropped frame, but the decoder would take it for the end.
        yield from (packet for packet in container.demux(stream) if packet.size or packet.dts is None)
    except av.FFmpegError:
        yield None


def _pictures(
    stream: av.VideoStream, packets: Iterable[tuple[av.Packet | None, bool]]
) -> Iterator[av.VideoFrame | None]:
    """Every picture that decodes, with None in the place of each failure."""
    for packet, is_unwanted in packets:
        stream.codec_context.skip_frame = "NONREF" if is_unwanted else "DEFAULT"
        try:
            yield from [None] if packet is None else stream.decode(packet)
        except av.FFmpegError:
            yield None


def _stated_duration_s(container: InputContainer, stream: av.VideoStream) -> float:
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if len(container.streams) > 1:  # the container's duration may be the sound's
        return 0.0
    return ((container.duration or 0) - (container.start_time or 0)) / av.time_base
