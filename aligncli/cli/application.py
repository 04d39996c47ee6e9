"""Registers commands: spreads their groups of options, and turns errors into exit codes."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from inspect import Parameter, Signature, signature
from typing import Any

import typer

from aligncli.errors import InputError, SetupError

SOME_FAILED, COULD_NOT_START = 1, 2
PIPE_CLOSED = 141  # as a shell reports a tool that SIGPIPE ended


class Application(typer.Typer):
    def add(self, command: Callable[..., None]) -> None:
        """Register a function as the command of its name.

        A parameter whose type is a dataclass stands for that class's fields, each of which is an
        option or argument. The command receives them as one instance.
        """
        parameters = signature(command).parameters

        def run(**values: Any) -> None:
            try:
                command(**{name: _gather(each, values) for name, each in parameters.items()})
            except BrokenPipeError:
                raise typer.Exit(PIPE_CLOSED) from None
            except (SetupError, InputError, OSError) as error:
                typer.echo(f"aligncli: {error}", err=True)
                code = COULD_NOT_START if isinstance(error, SetupError) else SOME_FAILED
                raise typer.Exit(code) from None

        # Typer learns a command's options from its signature and annotations.
        spread = [each for parameter in parameters.values() for each in _spread(parameter)]
        run.__signature__ = Signature(spread)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in spread}
        self.command(command.__name__, help=command.__doc__)(run)


def _spread(parameter: Parameter) -> Iterator[Parameter]:
    group = parameter.annotation
    for each in signature(group).parameters.values() if _is_group(group) else [parameter]:
        yield each.replace(kind=Parameter.KEYWORD_ONLY)


def _gather(parameter: Parameter, values: dict[str, Any]) -> Any:
    if _is_group(group := parameter.annotation):
        return group(**{field.name: values[field.name] for field in fields(group)})
    return values[parameter.name]


def _is_group(annotation: Any) -> bool:
    return isinstance(annotation, type) and is_dataclass(annotation)
