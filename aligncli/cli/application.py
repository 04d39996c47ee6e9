"""The one place where errors become messages and exit codes."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from aligncli.errors import InputError, SetupError

SOME_FAILED, COULD_NOT_START = 1, 2
PIPE_CLOSED = 141  # as a shell reports a tool that SIGPIPE ended


class Application(typer.Typer):
    def add(self, command: Callable[..., None]) -> None:
        """Register a function as the command of its name."""

        @wraps(command)
        def without_tracebacks(**options: Any) -> None:
            try:
                command(**options)
            except BrokenPipeError:
                raise typer.Exit(PIPE_CLOSED) from None
            except (SetupError, InputError, OSError) as error:
                typer.echo(f"aligncli: {error}", err=True)
                code = COULD_NOT_START if isinstance(error, SetupError) else SOME_FAILED
                raise typer.Exit(code) from None

        self.command()(without_tracebacks)
