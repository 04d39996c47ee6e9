"""`aligncli adapt`"""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from aligncli.cli import learning, options
from aligncli.errors import SetupError


def adapt(
    corpus: options.CorpusOptions,
    out: learning.NewModel,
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
    model: learning.BaseModel = None,
    language: options.Language = None,
    dictionary: options.Dictionary = None,
    *,
    learn: learning.LearningOptions,
    run: options.RunOptions,
) -> None:
    """Tune an aligner to your own boundaries, or to a corpus's voices and channel."""
    from aligncli.acoustic.model_file import BUNDLED
    from aligncli.text import read_dictionary
    from aligncli.training.adapt import adapt
    from aligncli.training.references import References
    from aligncli.training.target import claim

    if not reference and (start, end) != (None, None):
        raise SetupError("--start and --end say where a --reference is corrected, so they need one")
    base = model or BUNDLED
    origin = claim(out, "adapt", base, corpus.path, learn.overwrite)
    stretch = start or 0.0, math.inf if end is None else end
    references = References(reference, *stretch) if reference else None
    entries = read_dictionary(dictionary) if dictionary else None
    inputs = learning.settled(
        corpus.read(), options.AlignerOptions(language, base, dictionary), run
    )
    with learning.settings(learn, run) as settings:
        adapted = adapt(inputs, out, base, references, entries, language, origin, settings)

    measure, unit = ("boundary error", "ms") if reference else ("negative log posterior", "nats")
    verdict = f"Wrote {out}" if adapted.gained else f"No gain, so {out} is the base model unchanged"
    summary = (
        f"Learned from {adapted.minutes:.1f} min. On the held-out utterances ({adapted.held_out}), "
        f"mean {measure} went from {adapted.before:.2f} to {adapted.after:.2f} {unit}. {verdict}. "
    )
    learning.finish(adapted.failures, (summary + adapted.advice).strip(), run.quiet)
