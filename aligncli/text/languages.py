"""The languages that can be read: their codes, and the source of each one's pronunciations."""

from functools import cache
from typing import Literal, NamedTuple

from aligncli.errors import InputError
from aligncli.text.front_end import Entries, FrontEnd

ENGLISH = "en"
Source = Literal[
    "CMUdict", "eSpeak NG", "XPF", "pypinyin", "ToJyutping", "Janome", "thaiphon", "letters", "IPA"
]


class Language(NamedTuple):
    code: str  # BCP 47
    name: str
    source: Source
    rules: str = ""  # the code of a relative, if it is read by that one's rules

    @property
    def description(self) -> str:
        """Where its pronunciations come from."""
        return f"{self.source}, as {self.rules}" if self.rules else self.source

    def front_end(self, entries: Entries) -> FrontEnd:
        from aligncli.text.g2p.front_ends import front_end

        return front_end(self, entries)


_OWN_SOURCE = [
    Language(ENGLISH, "English", "CMUdict"),
    Language("zh", "Mandarin Chinese", "pypinyin"),
    Language("yue", "Cantonese", "ToJyutping"),
    Language("ja", "Japanese", "Janome"),
    Language("th", "Thai", "thaiphon"),
    # On recordings, these fit better than eSpeak's rules do.
    Language("be", "Belarusian", "XPF"),
    Language("el", "Greek", "XPF"),
    Language("ka", "Georgian", "XPF"),
    Language("mt", "Maltese", "XPF"),
    # Not languages, but ways to read any.
    Language("ipa", "any language, written in IPA", "IPA"),
    Language("und", "any language, by its letters' usual values", "letters"),
]
_BY_A_RELATIVE = [
    Language("nn", "Norwegian Nynorsk", "eSpeak NG", "nb"),
    Language("oc", "Occitan", "eSpeak NG", "ca-va"),
    Language("gl", "Galician", "XPF", "ast"),
    Language("fy", "Western Frisian", "eSpeak NG", "nl"),
]
# No library here has rules for these, so their letters' usual values must do.
_BY_LETTERS = """
    ak Akan, bm Bambara, br Breton, ceb Cebuano, ckb Central Kurdish, cnh Hakha Chin, ee Ewe,
    ff Fula, fil Filipino, ha Hausa, ig Igbo, kab Kabyle, kam Kamba, km Khmer, lg Ganda,
    ln Lingala, lo Lao, luo Luo, mn Mongolian, ny Chichewa, ps Pashto, rm Romansh, rn Rundi,
    rw Kinyarwanda, sn Shona, so Somali, su Sundanese, umb Umbundu, vot Votic, xh Xhosa,
    nso Northern Sotho, st Southern Sotho, yo Yoruba, zu Zulu
"""
# Voices for English or Chinese, which have better sources, for tests and invented languages, and
# two whose rules are missing from the package.
_UNUSED_VOICES = {"en", "cmn", "yue", "py", "qdb", "xex", "piqd", "qya", "sjn", "ru-cl"}
_UNUSED_VOICES |= {"fo", "kaa"}
_SAME_AS = {"no": "nb", "zh-HK": "yue", "zh-MO": "yue", "fuv": "ff", "cmn": "zh", "zsm": "ms"}
_NOT_LATIN_AMERICA = (None, "ES", "GQ")


@cache
def all_languages() -> dict[str, Language]:
    """By code. XPF's languages have no name yet, since each would take a file to be read."""
    from aligncli.text.g2p import espeak, xpf

    by_letters = (pair.strip().split(" ", 1) for pair in _BY_LETTERS.split(","))
    weakest_first = [
        *(Language(code, name, "letters") for code, name in by_letters),
        *(Language(code, "", "XPF") for code in xpf.codes() if code not in _SAME_AS),
        *(
            Language(code, name, "eSpeak NG")
            for code, name in espeak.voices().items()
            if _UNUSED_VOICES.isdisjoint([code, code.partition("-")[0]])
        ),
        *_BY_A_RELATIVE,
        *_OWN_SOURCE,
    ]
    return {language.code: language for language in weakest_first}


def named(language: Language) -> Language:
    """With its name filled in, if it is one of XPF's."""
    if language.name:
        return language
    from aligncli.text.g2p import xpf

    return language._replace(name=xpf.name(language.code))


def find_language(code: str) -> Language:
    """By an ISO 639 code or a BCP 47 tag, in any case, or by name. Raises `InputError`."""
    tag = code.strip().replace("_", "-").lower()
    if tag.partition("-")[0] in (ENGLISH, "eng", "english"):  # without loading any library
        return _OWN_SOURCE[0]
    known = all_languages()
    by_tag = {
        x.name.partition(" (")[0].lower(): x for x in reversed(known.values()) if "-" not in x.code
    }
    by_tag |= {"chinese": known["zh"], "mandarin": known["zh"]}
    by_tag |= {x.lower(): language for x, language in known.items()}
    for candidate in tag, *_standard_tags(tag):
        if language := by_tag.get(_SAME_AS.get(candidate, candidate).lower()):
            return named(language)
    raise InputError(
        f"unknown language {code[:40]!r}: `aligncli languages` lists the codes, and any other "
        "language can be aligned as `und`, by its letters, or as `ipa`"
    )


def _standard_tags(tag: str) -> list[str]:
    """Its shortest codes, with the region or script and then without."""
    import langcodes

    try:
        parsed = langcodes.Language.get(tag).prefer_macrolanguage()
    except ValueError:
        return [tag.partition("-")[0]]
    if not (language := parsed.language):
        return ["und"] if tag.startswith("und-") else []
    region = parsed.territory
    if language == "es" and region not in _NOT_LATIN_AMERICA:
        region = "419"
    return [f"{language}-{parsed.script}", f"{language}-{region}", language]
