"""Builds the front end for a language."""

import langcodes

from aligncli.text.front_end import Entries, FrontEnd
from aligncli.text.g2p.base import LetterValues
from aligncli.text.g2p.chinese import Cantonese, Mandarin
from aligncli.text.g2p.espeak_languages import Espeak, Hebrew, Korean, Spanish
from aligncli.text.g2p.french import French
from aligncli.text.g2p.german import German
from aligncli.text.g2p.written_ipa import WrittenIpa
from aligncli.text.g2p.xpf import Xpf
from aligncli.text.languages import Language

_ANY_LETTER = r"\p{L}"
_LETTERS = {  # of the scripts whose ISO 15924 code is not that of one Unicode script
    "Hans": r"\p{Han}",
    "Hant": r"\p{Han}",
    "Jpan": r"[\p{Han}\p{Hiragana}\p{Katakana}]",
    "Kore": r"\p{Hangul}",
}
# eSpeak's scripts, where they are not the language's commonest.
_SCRIPTS = {"grc": "Grek", "hak": "Latn", "hyw": "Armn", "ku": "Latn"}


def front_end(language: Language, entries: Entries) -> FrontEnd:
    code, source = language.code, language.source
    if source == "IPA":
        return WrittenIpa(entries)
    if source == "letters":
        return LetterValues(entries, code, _ANY_LETTER)
    if source == "XPF":
        return Xpf(entries, code, _ANY_LETTER, language.rules)
    base = code if code == "fa-Latn" else code.partition("-")[0]
    script = _SCRIPTS.get(base) or langcodes.Language.get(base).maximize().script
    letter = _ANY_LETTER if base == "sr" else _LETTERS.get(script or "", rf"\p{{Script={script}}}")
    if source == "pypinyin":
        return Mandarin(entries, code, letter)
    if source == "ToJyutping":
        return Cantonese(entries, code, letter)
    if source == "Janome":
        from aligncli.text.g2p.japanese import Japanese

        return Japanese(entries, code, letter)
    if source == "thaiphon":
        from aligncli.text.g2p.thai import Thai

        return Thai(entries, code, letter)
    if base == "ar":
        from aligncli.text.g2p.arabic import Arabic

        return Arabic(entries, code, letter)
    kind = {"de": German, "es": Spanish, "fr": French, "he": Hebrew, "ko": Korean}.get(base, Espeak)
    return kind(entries, code, letter, language.rules)
