"""`violencezoo predict`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from violencezoo.cli._output import JsonFlag, complain, print_json
from violencezoo.cli._predictions import print_prediction
from violencezoo.cli._targets import expand_folders, output_paths, refuse_existing_video
from violencezoo.errors import VideoError
from violencezoo.zoo.names import DEFAULT_MODEL

if TYPE_CHECKING:
    from violencezoo.pipeline.results import Prediction

_CSV_HEADER = ("video", "label", "score", "duration_s", "start_s", "end_s", "event_score", "category", "error")


def register(app: typer.Typer) -> None:
    app.command()(predict)


def predict(
    inputs: Annotated[list[str], typer.Argument(metavar="VIDEO_OR_FOLDER...", show_default=False)],
    model: Annotated[str, typer.Option(help="A name, a checkpoint folder or hf:owner/repo.")] = DEFAULT_MODEL,
    classifier: Annotated[str | None, typer.Option(help="A second model, which names each event's kind.")] = None,
    threshold: Annotated[float | None, typer.Option(help="The score at which events open.")] = None,
    fps: Annotated[float | None, typer.Option(help="The frame rate of raw streams, which have no timestamps.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Write a row for each event, or calm video, to this file.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the score timeline: a .png, .svg, .pdf or folder.")] = None,
    annotate: Annotated[Path | None, typer.Option(help="Copy the video with scores drawn on: .mp4 or folder.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Videos at a time. Default: one a core.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    as_json: JsonFlag = False,
) -> None:
    """Find the violence in videos. A bad file does not stop the rest, but makes the exit status 1."""
    from violencezoo.files import write_csv
    from violencezoo.inference.annotate import annotate as write_annotated
    from violencezoo.inference.cascade import Categoriser
    from violencezoo.inference.predictor import load
    from violencezoo.video.pool import map_videos, stop_opencv_threads

    stop_opencv_threads()
    videos = expand_folders(inputs)
    plots = output_paths(plot, videos, (".png", ".svg", ".pdf")) if plot else None
    copies = output_paths(annotate, videos, (".mp4",)) if annotate else None
    if csv:
        refuse_existing_video(csv)
    predictor = load(model, device=device, threshold=threshold)
    categoriser = Categoriser(load(classifier, device=device)) if classifier else None

    def score(number: int) -> "Prediction":
        prediction = predictor.predict(videos[number], fps=fps)
        if categoriser:
            prediction = categoriser.categorise(prediction, fps)
        if copies:
            write_annotated(prediction, predictor.rules, copies[number], fps)
        return prediction

    rows: list[tuple[object, ...]] = []
    failed = False
    for number, result in enumerate(map_videos(score, range(len(videos)), workers)):
        rows += _csv_rows(videos[number], result)
        if isinstance(result, VideoError):
            failed = True
            complain(f"error: {result}")
            if as_json:
                print_json({"video": videos[number], "error": str(result)})
            continue
        print_prediction(result, as_json)
        if plots:
            from violencezoo.metrics.timeline import plot_timeline

            plot_timeline(result, predictor.rules, plots[number])
    if csv:
        write_csv(csv, _CSV_HEADER, rows)
    raise typer.Exit(int(failed))


def _csv_rows(video: str, result: "Prediction | VideoError") -> list[tuple[object, ...]]:
    if isinstance(result, VideoError):
        return [(video, *[""] * 7, str(result))]
    values = result.to_dict()
    verdict = [values[key] for key in ("video", "label", "score", "duration_s")]
    keys = ("start_s", "end_s", "score", "category")
    return [(*verdict, *(event.get(key, "") for key in keys), "") for event in values["events"] or [{}]]
