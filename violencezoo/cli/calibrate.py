"""`violencezoo calibrate`"""

from pathlib import Path
from typing import Annotated

import typer

from violencezoo.cli._output import JsonFlag, complain, print_json, printable
from violencezoo.cli._targets import expand_folders
from violencezoo.errors import VideoError, ViolenceZooError


def register(app: typer.Typer) -> None:
    app.command()(calibrate)


def calibrate(
    model: Annotated[str, typer.Argument(help="A name, a checkpoint folder or hf:owner/repo.")],
    calm_videos: Annotated[list[str], typer.Argument(help="Videos, or folders of them, with no violence.")],
    false_alarms_per_hour: Annotated[float, typer.Option(min=1e-6, help="For one camera.")],
    out: Annotated[Path, typer.Option(help="The new checkpoint's folder.")] = Path("runs/calibrated"),
    as_json: JsonFlag = False,
) -> None:
    """Copy a checkpoint with its threshold set from your own calm footage."""
    from violencezoo.evaluation.calibration import calibrate as choose_threshold
    from violencezoo.inference.predictor import load
    from violencezoo.progress import track
    from violencezoo.video.pool import map_videos, stop_opencv_threads
    from violencezoo.zoo.checkpoint import refuse_used_folder

    stop_opencv_threads()
    refuse_used_folder(out)
    predictor, videos = load(model), expand_folders(calm_videos)
    calm = []
    for result in track(map_videos(predictor.predict, videos), "Scoring", len(videos)):
        if isinstance(result, VideoError):
            complain(f"skipped {result}")
        else:
            calm.append(result)
    if not calm:
        raise ViolenceZooError("none of the videos can be read")
    found = choose_threshold(calm, predictor.rules, false_alarms_per_hour)
    predictor.checkpoint.copy_with_threshold(found.threshold, out)
    if not found.enough_footage:
        complain(
            f"too little footage: showing {false_alarms_per_hour:g} an hour takes {found.hours_needed:.2f} hours or "
            f"more, and this is {found.hours:.2f}; the threshold was not lowered"
        )
    if as_json:
        print_json({"out": str(out), **found._asdict()})
        return
    print(f"threshold {found.threshold:g}: {found.false_alarms} false alarms in {found.hours:.2f} hours")
    print(f"at most {found.at_most_per_hour:.3g} an hour on footage like this, with 95% confidence")
    print(f"checkpoint: {printable(out)}")
