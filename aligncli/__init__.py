"""A forced aligner: when each word and phoneme of a transcript was spoken."""

from typing import TYPE_CHECKING, Any

from aligncli.alignment import AlignedWord, Alignment, Phone
from aligncli.errors import InputError, SetupError

if TYPE_CHECKING:
    from aligncli.aligner import Aligner

__all__ = ["AlignedWord", "Aligner", "Alignment", "InputError", "Phone", "SetupError"]


def __getattr__(name: str) -> Any:
    # Aligner imports torch, which `--help` must not wait for.
    if name == "Aligner":
        from aligncli.aligner import Aligner

        return Aligner
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
