import random

import pytest

from aligncli.text import ARPABET, Lexicon
from aligncli.text.ipa import (
    PHONES,
    is_voiced,
    manner,
    nearest_arpabet,
    nearest_phones,
    notation_of,
    usual_phones,
)
from aligncli.text.ipa.chart import CHART
from aligncli.text.ipa.segments import split_phones

NEAREST = """
    ɓ b, ɗ d, ɢ ɡ, ɱ m, ɳ n, ɴ ŋ, ɸ f, χ x, ɦ h, ʐ ʒ, ʀ ʁ, ɽ ɾ, ɻ ɹ, ɫ l, ɭ l, ɥ j, ʍ w, ʏ y, ɜ ə,
    ɝ ɚ, ɜ˞ ɚ, ɒ ɔ, ʉ u, ʈʂʰ tʃ, dʑ dʒ, t͡s ts, ʧ tʃ, k͡p p, kʼ k, t̪ʰ tʰ, bʱ b, n̥ n, tt t, g ɡ,
    aːː a, i˧˥ i, ĩ i, ẽ ɛ̃, õ ɔ̃, œ̃ ɛ̃, ɑ̃ ã, ˈaʊ aʊ, aɪ̯ aɪ, eɪ˥˩ eɪ, ai a i, ɔːɹ ɔ ɹ, ⁿd n d, pf p f
"""


@pytest.mark.parametrize("case", NEAREST.split(","))
def test_the_nearest_phones(case):
    label, *expected = case.split()
    assert nearest_phones(label, PHONES) == tuple(expected)


def test_any_phone_maps_into_any_inventory():
    rng = random.Random(0)
    for _ in range(10):
        phones = (*rng.sample(PHONES, rng.randint(1, 40)), "a", "aː", "tsʰ")
        assert all(nearest_phones(phone, phones) == (phone,) for phone in phones)
        assert nearest_phones("t͡sʰ", phones) == ("tsʰ",)
        for symbol in CHART:
            found = nearest_phones(symbol + rng.choice(["", "ː", "ʲ", "\u0303", "˥"]), phones)
            assert len(found) == 1 and found[0] in phones


def test_english_has_the_same_model_phones_with_either_labels():
    text = "Pack the quick, measured thoughts of a young boy who chews how vision jars her book"
    found = []
    for labels in "arpabet", "ipa":
        lexicon = Lexicon("ipa", None, PHONES, labels=labels)
        said = [label for word in lexicon.words(text) for label in word.pronunciations[0]]
        found.append([phone for label in said for phone in lexicon.model_phones(label)])
    assert said[:5] == ["p", "æ", "k", "ð", "ə"]
    assert found[0] == found[1] and found[0][:5] == ["pʰ", "æ", "kʰ", "ð", "ə"]
    assert lexicon.model_phones("p", "fr") == ("p",)
    assert len({Lexicon("ipa", None, PHONES).model_phones(x) for x in ARPABET}) == 40


@pytest.mark.parametrize(
    ("expected", "phones"),
    {
        "vowel": "AH0 ay ER1 ə aɪ ɔ̃ː a˥˩",
        "stop": "P g tʰ ʔ ɓ k͡p",
        "affricate": "CH jh ts d͡ʒ ʈʂʰ",
        "fricative": "HH sh ʁ ɬ",
        "nasal": "NG ɲ m̩",
        "liquid": "R L ɾ ʎ",
        "glide": "Y W j ɥ",
        None: "spn sil д",
    }.items(),
)
def test_manners(expected, phones):
    assert {manner(phone) for phone in phones.split()} == {expected}


def test_voicing():
    assert all(map(is_voiced, ["B", "AH0", "ɮ", "dʑ", "ŋ"]))
    assert not any(map(is_voiced, ["P", "SH", "tsʰ", "n̥", "h", "spn"]))


def test_the_nearest_arpabet():
    labels = "ˈaɪ", "ə", "ʁ", "ɔʏ", "tɕʰ", "AH2", "yː", "д"
    expected = ["AY1", "AH0", "R", "AO1 IH0", "CH", "AH2", "UW1", ""]
    assert [" ".join(nearest_arpabet(label)) for label in labels] == expected


@pytest.mark.parametrize(
    ("symbol", "notation", "expected"),
    [
        ("AH0", None, "ə"),
        ("sh", None, "ʃ"),
        ("2:", None, "ø"),
        ("tʲ", None, "t"),
        ("š", "letters", "ʃ"),
        ("y", "letters", "j"),
        ("y", "arpabet", "j"),
        ("y", "ipa", "y"),
        ("S", "x-sampa", "ʃ"),
        ("ж", None, "ʒ"),
        ("ि", None, "i"),
        ("☃", None, ""),
    ],
)
def test_a_symbols_usual_phones(symbol, notation, expected):
    assert " ".join(usual_phones(symbol, PHONES, notation)) == expected


@pytest.mark.parametrize(
    ("symbols", "notation"),
    [("k ae t", "arpabet"), ("k a t aw x", "ipa"), ("k æ t", "ipa"), ("k { t S", "x-sampa")],
)
def test_a_dictionarys_notation(symbols, notation):
    assert notation_of(symbols.split()) == notation


def test_ipa_is_split_into_phones_with_their_marks():
    assert split_phones("ˈt͡ʃʰaː˥˩.ⁿdɛ̃tsç") == ("t͡ʃʰ", "aː˥˩", "ⁿd", "ɛ̃", "ts", "ç")
