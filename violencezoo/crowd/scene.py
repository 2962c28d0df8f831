"""A scene model is a folder: `scene.json`, `model.safetensors` and a picture. Nothing in it can run code."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from violencezoo.crowd.anomaly import CUES, Judge, MotionModel, hop_s, strangeness, unrest
from violencezoo.crowd.config import FORMAT_VERSION, Method, SceneConfig
from violencezoo.crowd.inputs import Footage, pixel_ratio
from violencezoo.crowd.klt import Sighting, as_tracks, follow, reader_to_follow
from violencezoo.crowd.mixture import Arrays, Mixture, motion_feature, polar_feature
from violencezoo.crowd.pathways import Match, match_curves
from violencezoo.crowd.tracks import POINTS, Tracks, cut_at, cut_by_time
from violencezoo.errors import ViolenceZooError
from violencezoo.files import atomic, write_json
from violencezoo.pipeline.results import Prediction, Window
from violencezoo.pipeline.scoring import score_video
from violencezoo.pipeline.spec import EventRules
from violencezoo.video.frame import Frame

CONFIG = "scene.json"
ARRAYS = "model.safetensors"
PICTURE = "pathways.png"

_JUDGE_ARRAYS = ("maps", "tracklet_scale", "track_scale")


class TrackScore(NamedTuple):
    track: str
    score: float
    """From 0 upwards. It ranks the tracks of one scene, and is no probability."""
    cue: str


@dataclass
class Scene:
    """How people normally move before one camera. It is a `Scorer`, like the clip models."""

    config: SceneConfig
    judge: Judge
    name: str = "scene"

    def __post_init__(self) -> None:
        self.rules = self.config.events

    @property
    def diagonal(self) -> float:
        return float(np.hypot(*self.config.size_wh))

    def score(self, video: str | Path, *, fps: float | None = None, threshold: float | None = None) -> Prediction:
        """The windows and events of a video from the scene's camera."""
        reader = reader_to_follow(video, fps)
        self._scale(next(reader.frames()).size_wh, video)
        rules = self.rules
        if threshold is not None:
            rules = EventRules.parse(rules.model_dump() | {"threshold": threshold}, video)
        return score_video(replace(self, config=self.config.model_copy(update={"events": rules})), reader)

    def scan(self, frames: Iterable[Frame]) -> Iterator[Window]:
        """Scored windows, each as long as a tracklet, in constant memory."""
        return self.scan_sightings(follow(frames, self.config.ignore))

    def scan_sightings(self, sightings: Iterable[Sighting]) -> Iterator[Window]:
        """The same from points that are already tracked. A long gap in the footage is left unscored."""
        for _, unbroken in groupby(sightings, key=lambda sighting: sighting.gaps_before):
            yield from self._scan_unbroken(unbroken)

    def _scan_unbroken(self, sightings: Iterable[Sighting]) -> Iterator[Window]:
        hop = hop_s(self.config.step_s)
        span_s = (POINTS - 1) * self.config.step_s
        length_s = max(span_s, hop)
        recent: deque[Sighting] = deque()
        start_s = covered_s = 0.0
        for sighting in sightings:
            if not recent:
                start_s = covered_s = sighting.time_s
            recent.append(sighting)
            # Waiting one more step lets in the tracks that began just after the window did.
            while sighting.time_s >= start_s + length_s + self.config.step_s:
                yield Window(start_s, covered_s := start_s + length_s, self._window_score(recent, start_s))
                start_s += hop
                while len(recent) > 1 and recent[1].time_s <= start_s - hop:
                    recent.popleft()
        if recent and recent[-1].end_s > covered_s:
            last_start_s = max(recent[0].time_s, recent[-1].time_s - span_s)
            yield Window(min(start_s, recent[-1].time_s), recent[-1].end_s, self._window_score(recent, last_start_s))

    def _window_score(self, sightings: Iterable[Sighting], start_s: float) -> float:
        tracklets = cut_at(self._fractions(as_tracks(sightings), self.name), self.config.step_s, start_s)
        level = unrest(self.judge, tracklets).sum()
        return float(level / (level + self.config.limit))

    def score_tracks(self, footage: Footage) -> list[TrackScore]:
        """Each track that lasts as long as a tracklet, strangest first."""
        tracks, step_s = self._fractions(footage.tracks, footage.source), self.config.step_s
        tracklets = cut_by_time(tracks, step_s, hop_s(step_s))
        if not len(tracklets.points):
            raise ViolenceZooError(f"{footage.source}: no track lasts the {(POINTS - 1) * step_s:.1f} s of a tracklet")
        numbers, cues = self.judge.track_cues(tracklets)
        scores = zip(tracks.names[numbers], strangeness(cues), cues.argmax(axis=1), strict=True)
        return sorted((TrackScore(str(n), float(s), CUES[cue]) for n, s, cue in scores), key=lambda t: -t.score)

    def match(self, other: Self) -> list[Match]:
        """Pair this scene's pathways with those of another fit to the same view, such as another time of day."""
        scale = self._scale(other.config.size_wh if other.config.size_is_known else None, other.name)
        ours = [np.array(pathway.points) / self.diagonal for pathway in self.config.pathways]
        return match_curves(ours, [np.array(pathway.points) * scale for pathway in other.config.pathways])

    def _fractions(self, tracks: Tracks, source: object) -> Tracks:
        return tracks.scaled(self._scale(tracks.size_wh, source))

    def _scale(self, size_wh: tuple[int, int] | None, source: object) -> float:
        """What turns pixels in a frame of this size into fractions of the scene's diagonal."""
        return pixel_ratio(size_wh, self.config.size_wh if self.config.size_is_known else None, source) / self.diagonal

    def save(self, folder: str | Path, background: np.ndarray | None = None) -> None:
        """Write a new folder. The picture shows the pathways and gates over `background`."""
        from violencezoo.crowd.picture import draw_scene  # matplotlib is slow to import

        check_unused(Path(folder))
        arrays = {f"model.{name}": values for name, values in self.judge.model.arrays.items()}
        arrays |= {name: getattr(self.judge, name) for name in _JUDGE_ARRAYS}
        with atomic(Path(folder).resolve()) as partial:
            write_json(partial / CONFIG, self.config.model_dump())
            (partial / ARRAYS).write_bytes(save({name: np.array(v, order="C") for name, v in arrays.items()}))
            draw_scene(self.config, background, partial / PICTURE)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        config, path = _read_config(Path(folder)), Path(folder) / ARRAYS
        try:
            arrays = load_file(path)
            own = {name.removeprefix("model."): v for name, v in arrays.items() if name.startswith("model.")}
            judge = Judge(_motion_model(config.method, own), *(arrays[name] for name in _JUDGE_ARRAYS))
            judge.tracklet_cues(np.linspace([0, 0], [1, 1], POINTS)[None])  # arrays of the wrong shape fail here
        except (SafetensorError, OSError, LookupError, ValueError, RuntimeError) as error:
            raise ViolenceZooError(f"{path}: missing or damaged ({str(error).splitlines()[0]})") from None
        return cls(config, judge, str(folder))


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ViolenceZooError(f"{folder}: already exists, and a scene is never overwritten; choose another --out")


def _read_config(folder: Path) -> SceneConfig:
    path = folder / CONFIG
    if not path.is_file():
        raise ViolenceZooError(f"{folder}: not a scene, because it holds no {CONFIG}; `crowd fit` makes one")
    try:
        values = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ViolenceZooError(f"{path}: not valid JSON ({error})") from None
    version = values.get("format_version") if isinstance(values, dict) else None
    if version != FORMAT_VERSION:
        raise ViolenceZooError(f"{path}: has format version {version}, and this release reads {FORMAT_VERSION}")
    return SceneConfig.parse(values, path)


def _motion_model(method: Method, arrays: Arrays) -> MotionModel:
    if method == "lstm":
        from violencezoo.crowd.lstm import SuperRegions

        return SuperRegions.from_arrays(arrays)
    return Mixture(polar_feature if method == "ddcrp" else motion_feature, arrays)
