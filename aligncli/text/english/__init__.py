"""English as people write it. A word has *readings*, and each reading has pronunciations."""

from aligncli.text.english.abbreviations import keeps_period
from aligncli.text.english.cmudict import look_up
from aligncli.text.english.readings import Usage, is_ordinary, keeps_apostrophe, usages
from aligncli.text.english.sounds import pronounce

__all__ = [
    "Usage",
    "is_ordinary",
    "keeps_apostrophe",
    "keeps_period",
    "look_up",
    "pronounce",
    "usages",
]
