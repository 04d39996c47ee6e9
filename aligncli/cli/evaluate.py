"""`aligncli evaluate`"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aligncli.cli.application import SOME_FAILED
from aligncli.cli.options import Jobs, Json

if TYPE_CHECKING:
    from aligncli.evaluation import Evaluation, Figures


def evaluate(
    reference: Annotated[
        Path, typer.Argument(metavar="REFERENCE", help="TextGrids that are right: a folder or one.")
    ],
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="TextGrids to measure, at the same paths.")
    ],
    tolerance: Annotated[
        list[int] | None,
        typer.Option(
            min=0,
            metavar="MS",
            help="Give the share of boundaries this near. Repeatable.",
            show_default="10, 20, 25, 50, 100",
        ),
    ] = None,
    mapping: Annotated[
        Path | None,
        typer.Option(help="Lines of `phone replacement`, applied to both sides."),
    ] = None,
    classes: Annotated[
        bool, typer.Option("--classes", help="Add a row for each pair of phone classes.")
    ] = False,
    as_json: Json = False,
    jobs: Jobs = None,
) -> None:
    """Measure boundary error against reference TextGrids."""
    from aligncli import evaluation
    from aligncli.evaluation.figures import TOLERANCES_MS
    from aligncli.threads import usable_cores

    labels = evaluation.read_mapping(mapping) if mapping else {}
    tolerances = sorted(tolerance or TOLERANCES_MS)
    result = evaluation.evaluate(reference, out, labels, tolerances, jobs or usable_cores())
    typer.echo(json.dumps(asdict(result)) if as_json else _table(result, classes))
    for problem in result.problems:
        typer.echo(problem, err=True)
    if result.problems:
        raise typer.Exit(SOME_FAILED)


def _table(result: "Evaluation", classes: bool) -> str:
    def row(name: str, figures: "Figures", covered: str = "") -> list[str]:
        errors = f"{figures.mean_ms:.1f}", f"{figures.median_ms:.1f}", f"{figures.bias_ms:+.1f}"
        shares = (f"{share:.1f}%" for share in figures.within_ms.values())
        return [name, str(figures.boundaries), *errors, *shares, covered]

    limits = (f"<={limit}ms" for limit in next(iter(result.tiers.values())).within_ms)
    rows = [["tier", "boundaries", "mean_ms", "median_ms", "bias_ms", *limits, "covered"]]
    rows += [row(name, x, f"{result.covered[name]:.1f}%") for name, x in result.tiers.items()]
    rows += [row(name, figures) for name, figures in result.classes.items() if classes]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ([name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in rows)
    return "\n".join("  ".join(line).rstrip() for line in lines)
