"""Text to words with pronunciations. `Lexicon` picks a front end for each utterance's language."""

from aligncli.text.dictionary import read_dictionary
from aligncli.text.english import looks_foreign
from aligncli.text.ipa import ARPABET
from aligncli.text.lexicon import Labels, Lexicon, Spelling
from aligncli.text.word import Pronunciation, Word

__all__ = [
    "ARPABET",
    "Labels",
    "Lexicon",
    "Pronunciation",
    "Spelling",
    "Word",
    "looks_foreign",
    "read_dictionary",
]
