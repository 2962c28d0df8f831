"""How many RTSP cameras one `serve` keeps up with, at what cost, and how soon it alerts meanwhile.

    python -m benchmarks.cameras --cameras 32 --minutes 30 --fights data/surveillance_fight

It needs Linux, with mediamtx and ffmpeg on PATH. They run on the same cores, and their CPU time is given apart.
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trustme
from prometheus_client.parser import text_string_to_metric_families

import violencezoo
from benchmarks.footage import FPS, busy_video
from benchmarks.servers import CAMERA_PASSWORD, MailServer, Serve, rtsp_server, write_site
from violencezoo.data.registry import load_dataset
from violencezoo.pipeline.events import judge
from violencezoo.pipeline.results import NONVIOLENT, VIOLENT, Window
from violencezoo.pipeline.sampling import sample_by_time
from violencezoo.video.frame import Frame
from violencezoo.video.reader import VideoReader
from violencezoo.video.writer import write_video
from violencezoo.zoo.names import DEFAULT_MODEL

SIZE_WH = (640, 360)
# The extra camera's loop. It is longer than the cooldown, and no whole number of window hops.
LOOP_S, FIGHT_AT_S = 60.2, 45.0
WARM_UP_S, SAMPLE_S = 8.0, 2.0
_PHASES = (0, 4, 8, 11)  # first frames, spread over one hop between windows

Pictures = list[np.ndarray]


class Reading(NamedTuple):
    time_s: float
    cpu_s: float
    stolen_s: float
    memory_mb: float
    cameras: list[dict[str, Any]]
    problems: list[str]


def held_out_footage(root: Path, size_wh: tuple[int, int], model: str = DEFAULT_MODEL) -> tuple[Pictures, Pictures]:
    """A calm loop and a fight from Surveillance Fight's clips that the model was tested on, and so never learnt from.

    Each is the first clip of its class that the model is sure of as a camera would show it, wherever the windows fall.
    That says nothing about how often the model is right: the question here is how soon `serve` passes a detection on.
    """
    predictor = violencezoo.load(model)
    unseen = {c.id for c in predictor.checkpoint.clips() if (c.dataset, c.part) == ("surveillance_fight", "test")}
    records = [record for record in load_dataset("surveillance_fight", root).records if record.id in unseen]
    threshold = predictor.rules.threshold
    stricter = predictor.rules.model_copy(update={"threshold": threshold + (1 - threshold) / 4})

    def clips(label: str) -> Iterator[Pictures]:
        for record in (record for record in records if label in record.labels):
            pictures = [s.frame.rgb(size_wh) for s in sample_by_time(VideoReader(record.path).frames(), FPS)]
            if len(pictures) >= 2 * FPS:
                yield pictures

    def scans(pictures: Pictures) -> Iterator[list[Window]]:
        for first in _PHASES:
            yield list(predictor.scan(Frame.from_rgb(p, i / FPS, 1 / FPS) for i, p in enumerate(pictures[first:])))

    def stays_calm(loop: Pictures) -> bool:
        return all(window.score < threshold / 2 for windows in scans(loop * 2) for window in windows)

    def is_found(spliced: Pictures) -> bool:
        return all(len(judge(windows, stricter).events) == 1 for windows in scans(spliced))

    calm = next(filter(stays_calm, (clip + clip[::-1] for clip in clips(NONVIOLENT))), None)
    fight = calm and next((clip for clip in clips(VIOLENT) if is_found(calm + clip + calm[: 2 * FPS])), None)
    if not calm or not fight:
        raise LookupError(f"{model} is sure of no calm clip, or of no fight, among those that it was tested on")
    return calm, fight


def splice(root: Path, model: str, path: Path) -> Path:
    calm, fight = held_out_footage(root, SIZE_WH, model)
    pictures = chain(islice(cycle(calm), round(FIGHT_AT_S * FPS)), fight, cycle(calm))
    write_video(path, ((index / FPS, pixels) for index, pixels in enumerate(islice(pictures, round(LOOP_S * FPS)))))
    return path


@contextmanager
def publish(video: Path, url: str) -> Iterator[float]:
    """Loop a file at its real speed, and give the time just before FFmpeg started."""
    command = ["ffmpeg", "-v", "error", "-nostdin", "-re", "-stream_loop", "-1", "-i", str(video), "-c", "copy"]
    started = time.time()
    with subprocess.Popen([*command, "-rtsp_transport", "tcp", "-f", "rtsp", url]) as ffmpeg:
        try:
            yield started
        finally:
            ffmpeg.kill()


def textbook_cpu_s() -> float:
    """CPU seconds for a minute of the same video."""
    return float(subprocess.check_output([sys.executable, "-m", "benchmarks.textbook", busy_video(1)]))


def ended_children_cpu_s() -> float:
    return os.times().children_user + os.times().children_system


def read(site: Serve) -> Reading:
    families = text_string_to_metric_families(site.http.get("/metrics").text)
    values = {sample.name: sample.value for family in families for sample in family.samples}
    cpu_s, memory_mb = values["process_cpu_seconds_total"], values["process_resident_memory_bytes"] / 1e6
    stolen_s = int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")
    return Reading(time.time(), cpu_s, stolen_s, memory_mb, site.get("/api/cameras"), site.get("/api/site")["problems"])


def watch(site: Serve, minutes: float) -> list[Reading]:
    time.sleep(WARM_UP_S)
    readings = [read(site)]
    while readings[-1].time_s - readings[0].time_s < 60 * minutes:
        time.sleep(SAMPLE_S)
        readings.append(last := read(site))
        if len(readings) % 10 == 0:
            before, dropped = readings[-10], sum(camera["dropped_windows"] for camera in last.cameras)
            cores = (last.cpu_s - before.cpu_s) / (last.time_s - before.time_s)
            print(
                f"{time.strftime('%X')}: {cores:.2f} cores, {last.memory_mb:.0f} MB, {dropped} dropped", file=sys.stderr
            )
    return readings


def spread(values: Sequence[float], *percentiles: int) -> list[float] | None:
    return np.percentile(values, percentiles).round(2).tolist() if values else None


def longest_unscored_s(readings: list[Reading]) -> float:
    """The longest time for which any camera's count of windows stood still, to within two readings."""
    longest_s = 0.0
    for counts in zip(*([camera["windows"] for camera in reading.cameras] for reading in readings), strict=True):
        reached: dict[int, float] = {}
        for count, reading in zip(counts, readings, strict=True):
            longest_s = max(longest_s, reading.time_s - reached.setdefault(count, reading.time_s))
    return longest_s


def summarise(readings: list[Reading]) -> dict[str, Any]:
    first, last = readings[0], readings[-1]
    minutes = (last.time_s - first.time_s) / 60
    cpu_s = (last.cpu_s - first.cpu_s) / minutes / len(last.cameras)
    scored, dropped, failures = (
        [after[key] - before[key] for before, after in zip(first.cameras, last.cameras, strict=True)]
        for key in ("windows", "dropped_windows", "failures")
    )
    delays = [c["delay_s"] for reading in readings for c in reading.cameras if c["delay_s"] is not None]
    sixths = np.array_split([reading.memory_mb for reading in readings], min(6, len(readings)))
    return {
        "cameras": len(last.cameras),
        "minutes": round(minutes, 1),
        "cpu_s_per_camera_minute": round(cpu_s, 2),
        "cores_used": round((last.cpu_s - first.cpu_s) / 60 / minutes, 2),
        "cores_withheld_by_the_host": round((last.stolen_s - first.stolen_s) / 60 / minutes, 2),
        "dropped_windows_since_start": sum(camera["dropped_windows"] for camera in last.cameras),
        "share_dropped": round(sum(dropped) / max(1, sum(scored + dropped)), 4),
        "scored_per_camera_min_median_max": spread(scored, 0, 50, 100),
        "dropped_per_camera_min_median_max": spread(dropped, 0, 50, 100),
        "longest_unscored_s": round(longest_unscored_s(readings)),
        "lost_connections": sum(failures),
        "delay_s_median_p99_max": spread(delays, 50, 99, 100),
        "memory_mb_by_sixth_of_the_run": [round(float(np.median(part))) for part in sixths],
        "incidents": sum(camera["incidents"] for camera in last.cameras),
        "problems_last_shown": next((reading.problems for reading in reversed(readings) if reading.problems), []),
    }


def alert_delays(mail: MailServer, started: float, readings: list[Reading]) -> dict[str, Any]:
    """By the wall clock, from a fight's first picture leaving the publisher to its email being accepted."""
    fights = np.arange(started + FIGHT_AT_S, readings[-1].time_s - 10, LOOP_S)
    fights = fights[fights > readings[0].time_s]
    emails = [at for at, subject in mail.arrivals if subject == "Possible violence on gate"]
    delays = [at - fight for fight in fights for at in emails if -FIGHT_AT_S < at - fight < LOOP_S - FIGHT_AT_S]
    return {"fights": len(fights), "emails": len(delays), "email_delay_s_min_median_max": spread(delays, 0, 50, 100)}


def observe(cameras: int, minutes: float, model: str, fights: Path | None = None) -> dict[str, Any]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        spliced = splice(fights, model, folder / "spliced.mp4") if fights else None
        mail = MailServer(authority := trustme.CA())
        authority.cert_pem.write_to_path(folder / "ca.pem")
        os.environ["SSL_CERT_FILE"] = str(folder / "ca.pem")
        mail.start()
        stack.callback(mail.stop)
        server = stack.enter_context(rtsp_server(folder))
        paths = {f"camera {number}": "busy" for number in range(cameras)}
        started = stack.enter_context(publish(busy_video(1), f"rtsp://{server}/busy"))
        if spliced:
            started = stack.enter_context(publish(spliced, f"rtsp://{server}/gate"))
            paths["gate"] = "gate"
        os.environ["CAMERA_PASSWORD"] = CAMERA_PASSWORD
        urls = {name: f"rtsp://viewer:${{CAMERA_PASSWORD}}@{server}/{path}" for name, path in paths.items()}
        settings = write_site(folder, cameras=urls, alerts=[mail.url()], model=model)
        site = Serve(["--config", settings], folder).start()
        try:
            readings = watch(site, minutes)
        finally:
            site.stop(kill=True)
        others_s = ended_children_cpu_s()
    publishers = round((ended_children_cpu_s() - others_s) / (time.time() - started), 2)
    figures = summarise(readings) | {"cores_used_by_publishers": publishers}
    return figures | (alert_delays(mail, started, readings) if spliced else {})


def run(cameras: int, minutes: float, model: str, fights: Path | None) -> dict[str, Any]:
    # The machine's speed varies, so the textbook loop gets the better of a run before and a run after.
    before_s, figures, after_s = textbook_cpu_s(), observe(cameras, minutes, model, fights), textbook_cpu_s()
    textbook_s = min(before_s, after_s)
    share = figures["cpu_s_per_camera_minute"] / textbook_s
    return figures | {"textbook_cpu_s_per_minute": round(textbook_s, 2), "share_of_textbook": round(share, 3)}


if __name__ == "__main__":
    logging.getLogger("mail.log").setLevel(logging.ERROR)  # aiosmtpd warns of its own code at every login
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cameras", type=int, default=32)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a name, or a checkpoint's absolute path")
    parser.add_argument("--fights", type=Path, help="the Surveillance Fight folder, for a further camera with fights")
    print(json.dumps(run(**vars(parser.parse_args())), indent=1))
