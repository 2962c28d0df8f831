"""Follow moving corners through video with OpenCV's Kanade-Lucas-Tomasi (KLT) tracker."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from violencezoo.crowd.tracks import MIN_TRAVEL, Tracks
from violencezoo.pipeline.motion import ChangeDetector
from violencezoo.pipeline.sampling import sample_by_time
from violencezoo.video.frame import Box, Frame
from violencezoo.video.pool import own_cores
from violencezoo.video.reader import VideoReader

_FPS = 15.0
_MAX_DIAGONAL_PX = 800
_MAX_POINTS = 400
_SPACING = 0.008
_SEED_EVERY_S = 0.15
_MOVED_LEVEL = 10
_MAX_ROUND_TRIP_PX = 1.0
_MAX_STILL_S = 0.7


class Sighting(NamedTuple):
    """The tracked points in one frame, in pixels of the picture as a player shows it."""

    time_s: float
    end_s: float
    ids: np.ndarray
    xy: np.ndarray
    size_wh: tuple[int, int]
    gaps_before: int = 0


def reader_to_follow(video: str | Path, fps: float | None) -> VideoReader:
    """A reader that may leave out the frames which `follow` would not take."""
    return VideoReader(video, fps=fps, threads=own_cores(), sample_fps=_FPS)


def follow(frames: Iterable[Frame], ignore: Sequence[Box] = ()) -> Iterator[Sighting]:
    """Track in constant memory. The boxes to `ignore` are blanked before anything looks at the picture."""
    tracker, last, gaps = _Tracker(ignore), None, 0
    for chosen in sample_by_time(frames, _FPS):
        gaps += chosen.after_gap
        # Slow footage repeats frames, which would look like people stopping.
        if last is None or chosen.frame.time_s > last.time_s:
            last = tracker.push(chosen.frame, chosen.after_gap)
        yield last._replace(end_s=chosen.end_s, gaps_before=gaps)


def as_tracks(sightings: Iterable[Sighting]) -> Tracks:
    seen = list({sighting.time_s: sighting for sighting in sightings}.values())
    time_s = np.repeat([sighting.time_s for sighting in seen], [len(sighting.ids) for sighting in seen])
    # A stream may change its size on the way.
    xy = np.concatenate([sighting.xy * np.divide(seen[0].size_wh, sighting.size_wh) for sighting in seen])
    return Tracks.of(np.concatenate([sighting.ids for sighting in seen]), time_s, xy, seen[0].size_wh)


class _Tracker:
    def __init__(self, ignore: Sequence[Box]) -> None:
        self._ignore = ignore
        self._cuts = ChangeDetector()
        self._grey = np.empty((0, 0), np.uint8)
        self._seeded_s = -np.inf
        self._next_id = 0
        # `rest` is where a point was when it last made headway, and `rest_s` is when.
        self._points = np.empty(0, [("id", int), ("xy", np.float32, 2), ("rest", np.float32, 2), ("rest_s", float)])

    def push(self, frame: Frame, after_gap: bool) -> Sighting:
        before, self._grey = self._grey, self._prepare(frame)
        if self._cuts.compare(frame).is_cut or after_gap or before.shape != self._grey.shape:
            self._points = self._points[:0]
        else:
            self._advance(before, frame.time_s)
            if frame.time_s - self._seeded_s >= _SEED_EVERY_S:
                self._seed(before, frame.time_s)
        xy = self._points["xy"] * np.divide(frame.size_wh, self._grey.shape[::-1])
        return Sighting(frame.time_s, frame.end_s, self._points["id"].copy(), xy, frame.size_wh)

    def _prepare(self, frame: Frame) -> np.ndarray:
        scale = min(1.0, _MAX_DIAGONAL_PX / np.hypot(*frame.size_wh))
        width, height = (max(32, round(side * scale)) for side in frame.size_wh)
        # Averaging down from twice the size keeps fine detail from flickering.
        grey = cv2.pyrDown(frame.grey((2 * width, 2 * height))) if scale < 0.6 else frame.grey((width, height)).copy()
        for left, top, right, bottom in np.reshape(self._ignore, (-1, 4)) * [width, height, width, height]:
            grey[int(top) : int(np.ceil(bottom)), int(left) : int(np.ceil(right))] = 0
        return grey

    def _advance(self, before: np.ndarray, time_s: float) -> None:
        """Move the points on, and drop those that are lost, do not track back, or have stuck to the background."""
        points = self._points
        if not len(points):
            return
        moved, found = _optical_flow(before, self._grey, points["xy"])
        back, found_back = _optical_flow(self._grey, before, moved)
        is_sound = found & found_back & (np.linalg.norm(back - points["xy"], axis=1) < _MAX_ROUND_TRIP_PX)
        is_inside = ((moved >= 0) & (moved < self._grey.shape[::-1])).all(axis=1)
        points["xy"] = moved
        made_headway = np.linalg.norm(moved - points["rest"], axis=1) > MIN_TRAVEL * np.hypot(*before.shape)
        points["rest"][made_headway], points["rest_s"][made_headway] = moved[made_headway], time_s
        self._points = points[is_sound & is_inside & (time_s - points["rest_s"] < _MAX_STILL_S)]

    def _seed(self, before: np.ndarray, time_s: float) -> None:
        """Start tracks on corners that have just changed and are not yet followed."""
        self._seeded_s, room = time_s, _MAX_POINTS - len(self._points)
        spacing = max(3, round(_SPACING * np.hypot(*before.shape)))
        free = (cv2.blur(cv2.absdiff(before, self._grey), (3, 3)) > _MOVED_LEVEL).astype(np.uint8)
        for x, y in self._points["xy"].astype(int).tolist():
            cv2.circle(free, (x, y), spacing, (0,), cv2.FILLED)
        corners = cv2.goodFeaturesToTrack(self._grey, room, 0.02, spacing, mask=free) if room and free.any() else None
        if corners is not None:
            new = np.empty(len(corners), self._points.dtype)
            new["id"], new["rest_s"] = self._next_id + np.arange(len(new)), time_s
            new["xy"] = new["rest"] = corners.reshape(-1, 2)
            self._points, self._next_id = np.concatenate([self._points, new]), self._next_id + len(new)


def _optical_flow(before: np.ndarray, after: np.ndarray, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    xy = np.ascontiguousarray(xy)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, xy, xy.copy(), winSize=(11, 11), maxLevel=2)
    return moved.reshape(-1, 2), found.ravel() > 0
