"""`aligncli adapt`"""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from aligncli.cli import learning, options
from aligncli.errors import SetupError


def adapt(
    corpus: options.Corpus,
    out: learning.NewModel,
    text: options.Text = None,
    reference: Annotated[
        Path | None,
        Option(help="Corrected TextGrids, named as `align` names them, to learn boundaries from."),
    ] = None,
    start: Annotated[
        float | None, Option(min=0, metavar="SECONDS", help="Where the corrections begin.")
    ] = None,
    end: Annotated[
        float | None, Option(min=0, metavar="SECONDS", help="Where the corrections end.")
    ] = None,
    model: options.Model = None,
    dictionary: options.Dictionary = None,
    seed: learning.Seed = 0,
    effort: learning.Effort = 1.0,
    device: options.Device = "auto",
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Tune an aligner to your own boundaries, or to a corpus's voices and channel."""
    from aligncli.acoustic.model_file import BUNDLED
    from aligncli.corpus import read_corpus
    from aligncli.text import read_dictionary
    from aligncli.training.adapt import adapt
    from aligncli.training.references import References
    from aligncli.training.workshop import Settings

    base = model or BUNDLED
    if out.exists() and base.exists() and out.samefile(base):
        raise SetupError(f"{out} is the model to start from: give the new one another name")
    if not reference and (start, end) != (None, None):
        raise SetupError("--start and --end say where a --reference is corrected, so they need one")
    learning.check_target(out)
    stretch = start or 0.0, math.inf if end is None else end
    references = References(reference, *stretch) if reference else None
    entries = read_dictionary(dictionary) if dictionary else None
    with learning.stages(quiet) as report:
        settings = Settings(seed, effort, device, jobs, report)
        adapted = adapt(read_corpus(corpus, text), out, base, references, entries, settings)

    measure, unit = ("boundary error", "ms") if reference else ("surprise per phone", "nats")
    verdict = f"Wrote {out}" if adapted.gained else f"No gain, so {out} is the base model unchanged"
    summary = (
        f"Learned from {adapted.minutes:.1f} min. On the held-out utterances ({adapted.held_out}), "
        f"mean {measure} went from {adapted.before:.2f} to {adapted.after:.2f} {unit}. {verdict}."
    )
    learning.finish(adapted.failures, summary, quiet)
