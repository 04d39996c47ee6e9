"""Words to pronunciations."""

from aligncli.text.dictionary import read_dictionary
from aligncli.text.lexicon import Lexicon, Spelling
from aligncli.text.phones import ARPABET
from aligncli.text.word import Pronunciation, Word

__all__ = ["ARPABET", "Lexicon", "Pronunciation", "Spelling", "Word", "read_dictionary"]
