"""Spare the decoder the pictures that no sampler will take and no other picture needs."""

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterable, Iterator

import av

from violencezoo.video.frame import Frame

# Containers round timestamps differently, so a near tie between two frames goes to the earlier one.
TIE_S = 0.002
_TIMED_FORMATS = {"rtsp", "mov", "matroska", "mpegts", "flv", "hls"}
_LOOKAHEAD = 32  # twice as far as H.264 may reorder pictures
_ROUNDING_S = 1e-6


def handover_s(before_s: float, after_s: float, period_s: float) -> float:
    """When a sampler that ticks every `period_s` stops taking one frame and starts taking the next."""
    interval_s = after_s - before_s
    return after_s - min(interval_s, period_s) / 2 + min(TIE_S, interval_s / 4)


def has_exact_times(stream: av.VideoStream) -> bool:
    """Whether each packet states when its picture is shown."""
    return stream.container.format.name.split(",")[0] in _TIMED_FORMATS


class _Thinner:
    """Knows which packets lie between the ticks of a sampler that starts at each recording's first frame."""

    def __init__(self, stream: av.VideoStream, sample_fps: float | None) -> None:
        rate = stream.guessed_rate
        self._applies = bool(sample_fps and rate and has_exact_times(stream) and stream.codec_context.name == "h264")
        self._tick_s = float(stream.time_base or 0)
        self._frame_s = 1 / float(rate or 1)
        self._period_s = 1 / (sample_fps or 1)
        self._origin: int | None = None

    def _is_between_ticks(self, before_s: float, time_s: float, after_s: float) -> bool:
        start_s = handover_s(before_s, time_s, self._period_s) - _ROUNDING_S
        return start_s + -start_s % self._period_s > handover_s(time_s, after_s, self._period_s) + _ROUNDING_S


class LiveThinner(_Thinner):
    """For a live stream, whose next frame is taken to come at the usual rate."""

    _recording: int | None = None

    def follow(self, frame: Frame) -> None:
        if frame.recording != self._recording:
            self._recording, self._origin = frame.recording, frame.picture.pts

    def is_unwanted(self, packet: av.Packet) -> bool:
        if not self._applies or packet.pts is None or self._origin is None:
            return False
        time_s = (packet.pts - self._origin) * self._tick_s
        return self._is_between_ticks(time_s - self._frame_s, time_s, time_s + self._frame_s)


class FileThinner(_Thinner):
    """Reads ahead to learn each frame's true neighbours, so that the samples stay the same at any uneven rate."""

    def follow(self, frame: Frame) -> None:
        picture = frame.picture
        self._origin = picture.pts if self._origin is None else self._origin
        stated_s = ((picture.pts or 0) - (self._origin or 0)) * self._tick_s
        # Once the clock has had to correct a stamp, packets no longer tell which frames are sampled. Nor do fields.
        if abs(stated_s - frame.time_s) > _ROUNDING_S or picture.interlaced_frame:
            self.stop()

    def stop(self) -> None:
        self._applies = False

    def marked(self, packets: Iterable[av.Packet | None]) -> Iterator[tuple[av.Packet | None, bool]]:
        """Each packet, and whether it is unwanted. The last ones never are, because they give the file's length."""
        waiting: deque[av.Packet | None] = deque()
        stamps: list[int] = []
        for packet in packets:
            waiting.append(packet)
            if packet is not None and packet.pts is not None and not packet.is_discard:
                insort(stamps, packet.pts)
                del stamps[: -3 * _LOOKAHEAD]
            while len(waiting) > (_LOOKAHEAD if self._applies else 0):
                oldest = waiting.popleft()
                yield oldest, oldest is not None and self._is_unwanted_among(oldest.pts, stamps)
        yield from ((packet, False) for packet in waiting)

    def _is_unwanted_among(self, stamp: int | None, stamps: list[int]) -> bool:
        if not self._applies or stamp is None or self._origin is None:
            return False
        place = bisect_left(stamps, stamp)
        if not 0 < place < len(stamps) - 2 or not stamps[place] == stamp < stamps[place + 1]:
            return False
        return self._is_between_ticks(*((each - self._origin) * self._tick_s for each in stamps[place - 1 : place + 2]))
