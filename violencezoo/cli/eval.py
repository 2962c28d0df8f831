"""`violencezoo eval`"""

from pathlib import Path
from typing import Annotated

import typer

from violencezoo.cli._figures import print_figures
from violencezoo.cli._output import JsonFlag, complain, print_json


def register(app: typer.Typer) -> None:
    app.command("eval")(eval_command)


def eval_command(
    model: Annotated[str, typer.Argument(help="A name, a checkpoint folder or hf:owner/repo.")],
    data: Annotated[str, typer.Option(help="The dataset's name, such as hockey or folder.")],
    root: Annotated[Path, typer.Option(help="Where the dataset is.")],
    option: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="An option of the dataset.")] = None,
    test_only: Annotated[bool, typer.Option("--test-only", help="Only the dataset's official test set.")] = False,
    csv: Annotated[Path | None, typer.Option(help="Write each clip's prediction to this file.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write an HTML report to this file.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Clips at a time. Default: one a core.")] = None,
    device: Annotated[str, typer.Option(help="auto, cpu or cuda.")] = "auto",
    as_json: JsonFlag = False,
) -> None:
    """Measure a checkpoint on its held-out clips of a dataset, or on all of one that it never saw."""
    from violencezoo.data.boxes.records import leak_notes
    from violencezoo.data.registry import load_dataset
    from violencezoo.evaluation.boxes import BoxEvaluation, evaluate_boxes
    from violencezoo.evaluation.evaluate import evaluate, held_out
    from violencezoo.inference.predictor import load
    from violencezoo.processes import join_processes, rank
    from violencezoo.schema import parse_assignments
    from violencezoo.video.pool import stop_opencv_threads

    stop_opencv_threads()
    join_processes()
    predictor = load(model, device=device)
    dataset = load_dataset(data, root, parse_assignments(option or []))
    records = held_out(predictor, dataset, test_only)
    evaluation = (evaluate_boxes if dataset.task == "boxes" else evaluate)(predictor, records, workers=workers)
    notes = dataset.notes
    if dataset.task == "boxes":
        learnt = {clip.id for clip in predictor.checkpoint.clips() if clip.part != "test"}
        notes = notes + leak_notes(records, [record for record in dataset.records if record.id in learnt])
    if rank() != 0:
        return
    for note in notes:
        complain(note)
    if csv:
        evaluation.write_predictions(csv)
    if report:
        from violencezoo.evaluation.report import write_report

        title = f"{predictor.name} on {data}"
        if isinstance(evaluation, BoxEvaluation):
            write_report(report, title, note=" ".join(notes), tables=evaluation.tables())
        else:
            write_report(report, title, evaluation)
    if as_json:
        print_json({"model": predictor.name, **evaluation.summary(), "notes": notes})
    else:
        complain(f"testing on {len(records)} of {len(dataset.records)} clips")
        print_figures(evaluation.summary())
