"""`aligncli languages`"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from aligncli.cli.options import Json
from aligncli.errors import InputError


def languages(
    model: Annotated[
        Path | None, typer.Option(help="Say which languages this model trained on.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the codes for --language, with the source of each one's pronunciations."""
    from aligncli.acoustic.model_file import BUNDLED, load_model
    from aligncli.text.languages import all_languages, find_language, named

    trained = set()
    for code in load_model(model or BUNDLED).config.languages:
        with suppress(InputError):  # a model of letters may name any language
            trained.add(find_language(code).code)
    rows: list[dict[str, Any]] = [
        {"code": code, "name": x.name, "source": x.description, "trained": code in trained}
        for code, x in sorted((code, named(x)) for code, x in all_languages().items())
    ]
    if as_json:
        typer.echo(json.dumps(rows))
        return
    table = [("code", "language", "pronunciations", "trained")]
    table += [(x["code"], x["name"], x["source"], "yes" if x["trained"] else "no") for x in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    typer.echo("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table))
