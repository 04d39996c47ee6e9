"""The IPA chart as articulatory features, and the distance between two phones."""

import unicodedata
from typing import Literal, NamedTuple

Manner = Literal["vowel", "stop", "affricate", "fricative", "nasal", "liquid", "glide"]


class Features(NamedTuple):
    kind: str  # a row of the consonant chart, or "affricate" or "vowel"
    place: float  # from the lips (0) to the glottis (10); for a vowel, from front (0) to back (2)
    voiced: bool = True
    height: float = 0  # of a vowel, from close (0) to open (6)
    rounded: bool = False
    marks: frozenset[str] = frozenset()  # diacritics and length

    @property
    def manner(self) -> Manner:
        return _MANNERS[self.kind]


_MANNERS: dict[str, Manner] = {
    "vowel": "vowel", "stop": "stop", "affricate": "affricate", "nasal": "nasal", "glide": "glide",
    "fricative": "fricative", "sibilant": "fricative",
    "trill": "liquid", "tap": "liquid", "rhotic": "liquid", "lateral": "liquid",
}  # fmt: skip

# For each place, its voiceless and voiced symbols around a slash. The places are bilabial 0,
# labiodental 1, dental 2, alveolar 3, postalveolar 4, retroflex 4 to 5, palatal 6, velar 7,
# uvular 8, pharyngeal 9 and glottal 10. Clicks and implosives are with the stops.
_CONSONANTS: dict[str, dict[float, str]] = {
    "stop": {0: "pʘ/bɓ", 3: "tǀǁ/dɗ", 4.6: "ʈǃ/ɖᶑ", 6: "cǂ/ɟʄ", 7: "k/ɡɠ", 8: "q/ɢʛ", 10: "ʔʡ/"},
    "nasal": {0: "/m", 1: "/ɱ", 3: "/n", 4.4: "/ɳ", 6: "/ɲȵ", 7: "/ŋ", 8: "/ɴ"},
    "fricative": {0: "ɸ/β", 1: "f/v", 2: "θ/ð", 6: "ç/", 7: "xɧ/ɣ", 7.8: "χ/", 8: "/ʁ",
                  9: "ħʜ/ʕʢ", 10: "hɦ/"},  # [ɦ] is breathy, and sounds more like [h] than [ʕ]
    "sibilant": {3: "s/z", 4: "ʃɬ/ʒɮ", 4.6: "ʂ/ʐ", 5.5: "ɕ/ʑ"},
    "trill": {0: "/ʙ", 3: "/r", 8: "/ʀ"},
    "tap": {1: "/ⱱ", 3: "/ɾɺ", 5: "/ɽ"},
    "rhotic": {4: "/ɹ", 5: "/ɻ"},
    "lateral": {3: "/lɫ", 4.4: "/ɭ", 6: "/ʎ", 7: "/ʟ"},
    "glide": {0: "ʍ/w", 1: "/ʋ", 5: "/ɥ", 6: "/jʝ", 7: "/ɰ"},
}  # fmt: skip
# For each height and backness, its unrounded and rounded symbols around a slash.
_VOWELS: dict[tuple[float, float], str] = {
    (0, 0): "i/y", (0, 1): "ɨɿʅ/", (0, 1.5): "/ʉ", (0, 2): "ɯ/u",
    (1, 0.3): "ɪᵻ/ʏ", (1, 1.7): "/ʊᵿ",
    (2, 0): "e/ø", (2, 0.8): "/ɵ", (2.4, 1): "ɘ/", (2, 2): "ɤ/o", (3, 1): "əɚ/",
    (4, 0): "ɛ/œ", (3.6, 1): "ɜɝ/ɞ", (4, 1.8): "ʌ/", (4, 2): "/ɔ",
    (5, 0): "æ/", (5, 1): "ɐ/", (6, 0.8): "a/ɶ", (6, 2): "ɑ/", (5.4, 2): "/ɒ",
}  # fmt: skip

NASAL, RHOTIC, ASPIRATED = "\u0303", "˞", "ʰ"
_VOICELESS = frozenset("\u0325\u030a")
CHART = {
    symbol: Features(kind, place, voiced=bool(side))
    for kind, row in _CONSONANTS.items()
    for place, cell in row.items()
    for side, symbols in enumerate(cell.split("/"))
    for symbol in symbols
} | {
    symbol: Features("vowel", place, True, height, bool(side), frozenset(RHOTIC * (symbol in "ɚɝ")))
    for (height, place), cell in _VOWELS.items()
    for side, symbols in enumerate(cell.split("/"))
    for symbol in symbols
}

# Costs are in steps of vowel height, or of a consonant's place. They are set so that each symbol
# of the chart goes where a phonetician would put it; the tests list those cases.
_MARK_COSTS = {NASAL: 2.6, RHOTIC: 2.6, ASPIRATED: 1.2}
_OTHER_MARK, _VOICING, _ROUNDING, _BACKNESS = 0.05, 2.2, 1.5, 1.6
_OTHER_KIND, _OTHER_CLASS = 7.0, 20.0  # consonants of two kinds; a consonant and a vowel
_RELATED_KINDS = {
    frozenset(pair.split()): cost
    for pair, cost in {
        "trill tap": 1, "trill rhotic": 2, "tap rhotic": 2, "tap lateral": 3, "tap stop": 3,
        "trill fricative": 3, "fricative sibilant": 3, "fricative glide": 3, "rhotic glide": 4,
        "affricate sibilant": 4, "affricate stop": 4, "lateral glide": 4, "lateral rhotic": 4,
    }.items()
}  # fmt: skip
_AS_VOWEL = {0: "u", 1: "ʊ", 5: "y", 6: "i", 7: "ɯ"}  # the glides, by place


def with_marks(features: Features, marks: str) -> Features:
    voiced = features.voiced and _VOICELESS.isdisjoint(marks)
    kept = {mark for mark in marks if unicodedata.category(mark) in ("Mn", "Lm") or mark == RHOTIC}
    return features._replace(voiced=voiced, marks=features.marks | kept)


def distance(one: Features, other: Features) -> float:
    cost = sum(_MARK_COSTS.get(mark, _OTHER_MARK) for mark in sorted(one.marks ^ other.marks))
    if one.kind == other.kind == "vowel":
        cost += abs(one.height - other.height) + _BACKNESS * abs(one.place - other.place)
        return cost + _ROUNDING * (one.rounded != other.rounded)
    if "vowel" in (one.kind, other.kind):
        vowel, consonant = (one, other) if one.kind == "vowel" else (other, one)
        if consonant.kind != "glide":
            return _OTHER_CLASS + cost
        return _OTHER_KIND + distance(vowel, CHART[_AS_VOWEL[int(consonant.place)]])
    if one.kind != other.kind:
        cost += _RELATED_KINDS.get(frozenset((one.kind, other.kind)), _OTHER_KIND)
    # A voiceless nasal or liquid is still nearest to the voiced one.
    return cost + abs(one.place - other.place) + _VOICING * (one.voiced != other.voiced)
