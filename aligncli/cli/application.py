"""The one place where errors become messages and exit codes."""

from collections.abc import Callable
from errno import EPIPE
from functools import wraps
from typing import Any

import typer

from aligncli.errors import InputError, SetupError

SOME_FAILED, COULD_NOT_START = 1, 2


class Application(typer.Typer):
    def add(self, command: Callable[..., None]) -> None:
        """Register a function as the command of its name."""

        @wraps(command)
        def without_tracebacks(**options: Any) -> None:
            try:
                command(**options)
            except (SetupError, InputError, OSError) as error:
                if isinstance(error, OSError) and error.errno == EPIPE:
                    raise  # Typer ends quietly when the reader of our output has gone.
                typer.echo(f"aligncli: {error}", err=True)
                code = COULD_NOT_START if isinstance(error, SetupError) else SOME_FAILED
                raise typer.Exit(code) from None

        self.command()(without_tracebacks)
