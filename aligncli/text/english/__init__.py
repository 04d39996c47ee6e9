"""English as people write it. A word has *readings*, and each reading has pronunciations."""

from aligncli.text.english.abbreviations import keeps_period
from aligncli.text.english.readings import Usage, keeps_apostrophe, usages
from aligncli.text.english.sounds import pronounce

__all__ = ["Usage", "keeps_apostrophe", "keeps_period", "pronounce", "usages"]
