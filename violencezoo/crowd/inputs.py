"""Turn whatever a user gives, videos or track files, into one set of tracks."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from violencezoo.crowd.formats import read_track_file, read_walking_paths
from violencezoo.crowd.klt import as_tracks, follow, reader_to_follow
from violencezoo.crowd.tracks import Tracks
from violencezoo.errors import ViolenceZooError
from violencezoo.video.clock import DEFAULT_FPS
from violencezoo.video.find import find_videos
from violencezoo.video.frame import Box

log = logging.getLogger(__name__)

_TRACK_SUFFIXES = {".csv", ".tsv", ".txt"}
_MAX_INTERVAL_S = 20.0
_MARGIN = 0.1
_PAUSE_S = 60.0


class Footage(NamedTuple):
    tracks: Tracks
    source: str = "the tracks"
    """What messages call it."""
    ignore: tuple[Box, ...] = ()
    picture: np.ndarray | None = None


def read_footage(
    *inputs: str | Path, fps: float | None = None, size_wh: tuple[int, int] | None = None, ignore: Sequence[Box] = ()
) -> Footage:
    """Tracks from one camera's videos, track files or folders of either, laid end to end in time.

    `fps` is the rate of track files and raw streams, and `size_wh` is the frame that track files were measured in.
    """
    if fps is not None and not 0.1 <= fps <= 1000:
        raise ViolenceZooError(f"a frame rate of {fps} is outside 0.1 to 1000")
    for box in ignore:
        if not (0 <= box.left < box.right <= 1 and 0 <= box.top < box.bottom <= 1):
            raise ViolenceZooError(f"cannot ignore {tuple(box)}: give left, top, right and bottom, from 0 to 1")
    parts: list[tuple[Path, Tracks]] = []
    picture = None
    for path in map(Path, inputs):
        if not path.exists():
            raise ViolenceZooError(f"{path}: no such file or folder")
        if path.is_dir() and (numbered := sorted(p for p in path.rglob("*.txt") if p.stem.isdigit())):
            parts.append((path, _in_frame(read_walking_paths(numbered, fps or DEFAULT_FPS), size_wh, path)))
            continue
        for file in _files_in(path) if path.is_dir() else [path]:
            if file.suffix.lower() in _TRACK_SUFFIXES:
                parts.append((file, _in_frame(read_track_file(file, fps or DEFAULT_FPS), size_wh, file)))
                continue
            reader = reader_to_follow(file, fps)
            picture = next(reader.frames()).rgb() if picture is None else picture
            parts.append((file, as_tracks(follow(reader.frames(), ignore))))
            for warning in reader.warnings:
                log.warning("warning: %r: %s", str(file), warning)
    source = str(inputs[0]) + (f" and {len(inputs) - 1} more" if len(inputs) > 1 else "")
    return Footage(join_tracks(parts), source, tuple(ignore), picture)


def pixel_ratio(size_wh: tuple[int, int] | None, wanted_wh: tuple[int, int] | None, source: object) -> float:
    """What turns pixels of one size of frame into those of another. Where a size is unknown, they are the same."""
    if size_wh is None or wanted_wh is None:
        return 1.0
    across, down = np.divide(wanted_wh, size_wh)
    if abs(np.log(across / down)) > 0.03:
        sizes = "{}x{} is not the shape of the scene's {}x{}".format(*size_wh, *wanted_wh)
        raise ViolenceZooError(f"{source}: {sizes}; a scene is one view from one camera")
    return float(across)


def _files_in(folder: Path) -> list[Path]:
    tables = (p for p in folder.iterdir() if p.suffix.lower() in _TRACK_SUFFIXES and not p.name.startswith("."))
    if files := find_videos(folder) or sorted(tables):
        return files
    raise ViolenceZooError(f"{folder}: holds no video or track file")


def _in_frame(tracks: Tracks, size_wh: tuple[int, int] | None, source: Path) -> Tracks:
    if tracks.interval_s > _MAX_INTERVAL_S:
        cause = f"a track's points are {tracks.interval_s:.0f} s apart, over the limit of {_MAX_INTERVAL_S:.0f} s"
        raise ViolenceZooError(f"{source}: {cause}; is --fps right?")
    # One wild value would otherwise set the frame's size, and shrink everything else to a dot.
    corner = np.array(size_wh or 2 * np.quantile(tracks.xy, 0.99, axis=0).max().repeat(2))
    margin = _MARGIN * np.hypot(*corner)
    for row in np.flatnonzero(((tracks.xy < -margin) | (tracks.xy > corner + margin)).any(axis=1))[:1]:
        place = "track {} is at ({:g}, {:g})".format(str(tracks.names[tracks.track[row]])[:40], *tracks.xy[row])
        cause = "far outside the frame; positions are pixels from its top left corner, and --size gives its size"
        raise ViolenceZooError(f"{source}: {place}, {cause}")
    return replace(tracks, size_wh=size_wh)


def join_tracks(parts: Sequence[tuple[Path, Tracks]]) -> Tracks:
    """Lay the tracks of several files end to end, with a pause between files."""
    if len(parts) == 1:
        return parts[0][1]
    size_wh = next((tracks.size_wh for _, tracks in parts if tracks.size_wh), None)
    columns, count, clock_s = [], 0, 0.0
    for path, tracks in parts:
        xy = tracks.xy * pixel_ratio(tracks.size_wh, size_wh, path)
        names = np.array([f"{path.name}:{name}" for name in tracks.names], object)
        columns.append((tracks.track + count, tracks.time_s + clock_s, xy, names))
        count, clock_s = count + len(tracks), clock_s + tracks.time_s.max(initial=0) + _PAUSE_S
    track, time_s, xy, names = map(np.concatenate, zip(*columns, strict=True))
    return Tracks(track, time_s, xy, names, size_wh)
