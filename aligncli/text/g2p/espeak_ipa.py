"""Makes eSpeak NG's output, which is only nearly IPA, into phones."""

import re
from functools import cache

from aligncli.text.g2p.espeak import SEPARATOR, phonemes
from aligncli.text.ipa.segments import is_ipa, is_vowel, split_phones
from aligncli.text.ipa.xsampa import from_xsampa
from aligncli.text.word import Pronunciation

_SWITCH = re.compile(r"\([\w-]+\)")  # "(en)": what follows is read as a foreign word
# Where a voice has no IPA for a phoneme, eSpeak writes its own ASCII name, which is like X-SAMPA.
_NAMES = {
    "r.": "ɽ", "s.": "ʂ", "ts.": "ʈʂ", "z.": "ʐ", "n.": "ɳ", "l.": "ɭ", "t.": "ʈ", "d.": "ɖ",
    'u"': "ʉ", "k^": "c", "n^": "ɲ", "l^": "ʎ", "l#": "ɬ", "??": "ʔ",
}  # fmt: skip
_MARKS = str.maketrans({"`": "ʼ", "^": "ʲ", "#": "\u0325", "[": "\u032a"} | dict.fromkeys('-+."ˈˌ'))
# What some voices mean by a symbol, where that is not its value in the IPA.
_INDIC = "c tʃ, cʰ tʃʰ, ɟ dʒ, ɟʰ dʒʱ, cː tʃː, cʰː tʃʰː, ɟː dʒː"
_MEANINGS = dict.fromkeys(["as", "bn", "ml", "or", "te"], _INDIC)
_MEANINGS |= dict.fromkeys(["gu", "hi", "mr", "ne", "pa", "sd", "ur"], f"{_INDIC}, ʌ ə")
_MEANINGS |= dict.fromkeys(["bs", "hr", "mk"], "æ a")
_MEANINGS |= {
    "de": "ɜ ɐ, ɾ ʁ, r ʁ, ɑː aː, ɑ a, ɔø ɔɪ",
    "hy": "ɹ ɾ",
    "kn": f"{_INDIC}, ɹ ɾ",
    "ko": "q ɡ, ɐ a, t- t͈, s- s͈, k- k͈, p- p͈, q- k͈, d- t͈, kh kʰ, th tʰ, ph pʰ",
    "lt": "l̩ ɫ, ʂ sʲ, ɭ lʲ",
    "mi": 'u" u, u"ː uː',
    "my": "kh kʰ, th tʰ, ph pʰ",
    "pt": "y ɪ, æ ɐ",
    "ru": "ɭ ɫ, ɭʲ lʲ, y ɨ, ɑ a, ʌ ɐ, ʃ ʂ, ʒ ʐ",
    "ta": "ʌ ɐ, ɹ ɾ",
    "uk": "β ʋ",
    "uz": "y ɪ",
    "vi": "e- ɛ, yə ɨə, y ɨ, c k",
}
MEANINGS = {code: dict(map(str.split, pairs.split(","))) for code, pairs in _MEANINGS.items()}
_GLIDES = {"i": "_j", "u": "_w"}
_TONE = re.compile("(?<=.)[0-9ɜ]$")  # the third tone's 3 is turned into IPA like the vowel 3
_TONES = {"vi": {"1": "˧", "2": "˨˩", "ɜ": "˧˥", "4": "˧˩˧", "5": "˧ˀ˥", "6": "˨˩ˀ", "7": "˧"}}
_TONES |= {language: {} for language in ("my", "shn", "hak")}  # their tones are left out


def read_aloud(text: str, voice: str) -> Pronunciation:
    return to_phones(phonemes(text, voice), voice)


def is_foreign(output: str) -> bool:
    """Whether eSpeak read any of the text as another language than the voice's."""
    return "(" in output


def to_phones(output: str, voice: str) -> Pronunciation:
    """A doubled phone becomes a long one, since nothing in the audio parts the two."""
    if voice in ("ko", "my"):  # these write an aspirated stop as two phonemes
        output = re.sub("(?<=[ptkqʃɕ])_h", "ʰ", output).replace("qʰ", "kʰ").replace("tʃ", "tɕ")
    if voice == "da":  # stød is a creak in the vowel, and comes out as a stop before it
        output = re.sub("[ʔ?]([^_ ]+)", r"\1ˀ", output)
    if voice == "ar":  # a glide between two vowels comes out as a third
        output = re.sub("(?<=[aiuː])_[ˈˌ]?([iu])(?=_[ˈˌ]?[aiu])", lambda x: _GLIDES[x[1]], output)
    phones: list[str] = []
    for phoneme in _SWITCH.sub("", output).replace(SEPARATOR, " ").split():
        for phone in _phones(phoneme, voice):
            if phones and phones[-1].rstrip("ː") == phone.rstrip("ː"):
                phones[-1] = phone.rstrip("ː") + "ː"
            elif phones and phone in ("ʰ", "ʲ", "ʷ", "ː"):
                phones[-1] += phone
            elif is_ipa(phone):
                phones.append(phone)
    return tuple(phones)


@cache
def _phones(phoneme: str, voice: str) -> Pronunciation:
    """One of eSpeak's phonemes is usually one phone. A diphthong stays whole."""
    language, name, tone = voice.partition("-")[0], phoneme.lstrip("ˈˌ"), ""
    if language in _TONES and (found := _TONE.search(name)):
        name, tone = name[:-1], _TONES[language].get(found[0], "")
    name = MEANINGS.get(language, {}).get(name) or _NAMES.get(name, name)
    ipa = from_xsampa(name.translate(_MARKS).strip("0123456789"))
    phones = split_phones(ipa)
    if len(phones) > 1 and all(map(is_vowel, phones)) and len(set(phones)) > 1:
        phones = ("".join(phones),)
    return (*phones[:-1], phones[-1] + tone) if phones else (ipa,)
