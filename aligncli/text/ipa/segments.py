"""Splits IPA into phones, and a phone's label into the articulations that it holds."""

import re
import unicodedata
from functools import lru_cache

from aligncli.text.ipa.chart import CHART, Features, with_marks
from aligncli.text.word import Pronunciation

TIES, TONES, STRESS = "\u0361\u035c", "˥˦˧˨˩", "ˈˌ"
_RAISED_NASALS = {"ⁿ": "n", "ᵐ": "m", "ᵑ": "ŋ", "ᶮ": "ɲ", "ᶯ": "ɳ", "ᶬ": "ɱ", "ᶰ": "ɴ"}
_LOOKALIKES = str.maketrans(  # withdrawn symbols, and what keyboards offer in place of IPA's
    {"ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʦ": "t͡s", "ʣ": "d͡z", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ", "ꭧ": "ʈ͡ʂ", "g": "ɡ"}
    | {":": "ː", "ɩ": "ɪ", "ɷ": "ʊ", "ε": "ɛ", "ǝ": "ə", "ә": "ə", "α": "ɑ", "γ": "ɣ", "φ": "ɸ"}
    | {"ɼ": "r", "ł": "ɫ", "ı": "ɯ", "ᴀ": "a", "ᴇ": "e", "ȶ": "c", "ȡ": "ɟ"}
    | {"ʆ": "ɕ", "ʓ": "ʑ", "ƞ": "n", "ƛ": "t͡ɬ", "λ": "ʎ", "ß": "β", "δ": "ð", "đ": "ð", "ȴ": "ʎ"}
    | {"ʚ": "ɞ", "ʮ": "y", "ʯ": "y", "ʇ": "ǀ", "ʗ": "ǃ", "ʖ": "ǁ", "ƥ": "p", "ƭ": "t", "ƙ": "k"}
    | {"ɂ": "ʔ", "Ɂ": "ʔ", "ꞌ": "ʔ", "ꞎ": "ɬ", "ι": "ɪ", "υ": "ʋ", "η": "ŋ", "є": "ɛ"}
)
_SYMBOL = f"[{''.join(CHART)}]"
_MARKS = (  # diacritics, modifier letters, length and tone, but neither ties nor stress
    "[\u0300-\u035b\u035d-\u0360\u0362-\u036f\u1dc0-\u1dffʰ-ˇˉˊˋˍ-˿ᴬ-ᵪᶛ-ᶿⁿ⁰¹²³⁴-⁹0-9]"
)
_AFFRICATE = "[tʈ]\u032a?[sʃɕʂ]|[dɖ]\u032a?[zʒʑʐ]"
_PHONE = re.compile(
    f"[{''.join(_RAISED_NASALS)}ˀ]?(?:{_AFFRICATE}|{_SYMBOL})"
    f"(?:(?![ᵐᵑⁿ]{_SYMBOL}){_MARKS}|[{TIES}]{_SYMBOL})*"
)
_ARTICULATION = re.compile(f"({_SYMBOL})((?:{_MARKS}|[{TIES}])*)")
_NO_SOUND = re.compile(f"{_MARKS}|[{TIES}{STRESS}.‿'’ ↓↑→↗↘ꜛꜜ_-]")
_MARK = re.compile(f"[\u0300-\u036f{STRESS}{TONES}ːˑ˞⁰¹²³⁴-⁹⁻.‿|‖↓↑→↗↘ꜛꜜ-]+")


def _decomposed(ipa: str) -> str:
    return unicodedata.normalize("NFD", ipa).replace("c\u0327", "ç").translate(_LOOKALIKES)


def split_phones(ipa: str) -> Pronunciation:
    """Each phone with its diacritics, length and tone. Stress and what is not IPA are dropped."""
    return tuple(unicodedata.normalize("NFC", x) for x in _PHONE.findall(_decomposed(ipa)))


def is_mark(symbol: str) -> bool:
    """Whether it is only stress, tone, length, a diacritic or a break between syllables."""
    return bool(_MARK.fullmatch(symbol))


def is_ipa(text: str) -> bool:
    """Whether it holds a phone, and nothing that is not IPA."""
    rest, count = _ARTICULATION.subn("", _decomposed(text))
    return count > 0 and not _NO_SOUND.sub("", rest)


@lru_cache(8192)
def articulations(label: str) -> tuple[Features, ...]:
    """One for a simple phone or an affricate, and more for a diphthong or a cluster."""
    if not is_ipa(label):
        return ()
    text = _decomposed(label).lstrip(STRESS)
    found = [CHART[_RAISED_NASALS[text[0]]]] if text[0] in _RAISED_NASALS else []
    for symbol, marks in _ARTICULATION.findall(text):
        new = with_marks(CHART[symbol], marks.translate(dict.fromkeys(map(ord, TIES))))
        last = found[-1] if found else None
        if last and last.kind == "stop" and new.kind == "sibilant" and 2 < last.place < 7:
            found[-1] = new._replace(kind="affricate")
        elif last and last.kind == new.kind in ("stop", "nasal") and last.place - new.place == 7:
            found[-1] = new  # [k͡p] and [ŋ͡m] have one closure, which is released at the lips
        elif last is None or last._replace(marks=new.marks) != new:  # [tt] is a long [t]
            found.append(new)
    return tuple(found)


def is_vowel(label: str) -> bool:
    return any(part.kind == "vowel" for part in articulations(label))


def split_syllable(ipa: str) -> Pronunciation:
    """The phones of a syllable whose tone is written last. The tone moves to its nucleus."""
    toneless = ipa.rstrip(TONES)
    phones = list(split_phones(toneless))
    vowels = [at for at, phone in enumerate(phones) if is_vowel(phone) and "\u032f" not in phone]
    if phones:
        phones[vowels[0] if vowels else -1] += ipa[len(toneless) :]
    return tuple(phones)
