import json

import pytest

from aligncli import Aligner
from aligncli.errors import InputError
from aligncli.text import ARPABET, Lexicon
from aligncli.text.ipa import PHONES
from aligncli.text.tokens import phone_tokens

LEXICON = Lexicon("ipa", None, PHONES)
ESPEAK = "ðə kwˈaɪət hˈɑːɹbɚ, ɐ tʃˈɜːtʃ bˈoʊts."
SAID = ["DH AH0", "K W AY1 AH0 T", "HH AA1 R B ER0", "AH0", "CH ER1 CH", "B OW1 T S"]


def with_blanks(text, blank):
    return [token for character in text for token in (blank, character)] + [blank]


FRONT_ENDS = {
    "StyleTTS2": ["$", *ESPEAK, "$"],
    "VITS": with_blanks(ESPEAK, "_"),
    "Coqui": with_blanks(ESPEAK, "<BLNK>"),
    "Piper": ["^", *with_blanks(ESPEAK, "_"), "$"],
    "early Piper": ["^", *with_blanks(ESPEAK, "_")[1:], "$"],
    "Kokoro": list("ðə kwˈIᵊt hˈɑɹbɚ, ɐ ʧˈɜʧ bˈOts."),
    "ties": list(ESPEAK.replace("tʃ", "t͡ʃ").replace("aɪ", "a͡ɪ")),
    "phonemizer": "ð|ə| |k|w|ˈaɪə|t| |h|ˈɑːɹ|b|ɚ|,| |ɐ| |tʃ|ˈɜː|tʃ| |b|ˈoʊ|ts".split("|"),  # noqa: SIM905
}


@pytest.mark.parametrize("lexicon", [LEXICON, Lexicon("english", None, ARPABET)])
@pytest.mark.parametrize("name", FRONT_ENDS)
def test_ipa_as_front_ends_write_it(lexicon, name):
    tokens = FRONT_ENDS[name]
    words = lexicon.words(tokens)
    assert [" ".join(word.pronunciations[0]) for word in words] == SAID
    assert [word.ends_phrase for word in words] == [False, False, True, False, False, True]
    for word in words:
        own = tokens[slice(*word.span)]
        covered = {at for x in phone_tokens(own, len(word.pronunciations[0])) for at in x}
        silent = {"_", "<BLNK>", "ˈ", "ː", "\u0361"}
        assert covered == {at for at, token in enumerate(own) if token not in silent}


def test_which_tokens_a_phone_has():
    assert phone_tokens(["b", "_", "ˈ", "_", "a", "_", "ɪ"], 2) == [(0,), (4, 6)]
    assert phone_tokens(["f", "ˈɔːɹ"], 3) == [(0,), (1,), (1,)]
    assert phone_tokens(["f", "ˈɔːɹ"], 2) == [(0,), (1,)]
    assert phone_tokens(list("through"), 3) is None


def test_tokens_of_another_language_keep_their_labels():
    words = LEXICON.words(list("fˈaːɾən bɔ̃"), "de")
    assert [word.pronunciations for word in words] == [
        (("f", "ˈaː", "ɾ", "ə", "n"),),
        (("b", "ɔ̃"),),
    ]
    assert LEXICON.model_phones("ɾ", "de") == ("ʁ",)  # as eSpeak means it in German
    assert LEXICON.model_phones("ɾ", "es") == ("ɾ",)


def test_espeaks_tokens_give_the_times_of_the_text(shared):
    cases, aligner = shared / "data/cases", Aligner.load()
    audio = cases / "transcripts/talk.flac"
    plain = aligner.align(audio, (cases / "transcripts/plain.txt").read_text("utf-8"))
    edges = [time for word in plain.words for time in (word.start, word.end)]
    (manifest,) = (cases / "tokens").glob("*.jsonl")
    for line in manifest.read_text("utf-8").splitlines():
        result = aligner.align(audio, json.loads(line)["tokens"])
        found = [time for word in result.words for time in (word.start, word.end)]
        # The tokens have three words for "$43", whose inner edges the text does not have.
        (price,) = (word for word in plain.words if word.word == "$43")
        shared_edges = [time for time in found if not price.start + 0.1 < time < price.end - 0.1]
        errors = [min(abs(time - edge) for edge in edges) for time in shared_edges]
        assert result.status == "ok" and len(shared_edges) == len(found) - 4
        assert max(errors) < 0.02


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("<sos/eos>|HH|AY1|,| |Y|UW1|!", [((1, 3), "HH AY1"), ((5, 7), "Y UW1")]),
        ("sil|hh|ay|sp|spn|Y|UW", [((1, 3), "HH AY1"), ((4, 5), ""), ((5, 7), "Y UW1")]),
        ("@HH|@AY1|@sp|_", [((0, 2), "HH AY1")]),
        ("h|ˈ|aɪ| |j|uː", [((0, 3), "HH AY1"), ((4, 6), "Y UW1")]),
        ("HH|AY1| |c|a|t", [((0, 2), "HH AY1"), ((3, 6), "K AE1 T")]),
    ],
)
def test_a_front_ends_tokens(tokens, expected):
    words = Lexicon("english", None, ARPABET).words(tokens.split("|"))
    assert [(word.span, " ".join(sum(word.pronunciations, ()))) for word in words] == expected


def test_letter_tokens_need_a_letter_model():
    words = Lexicon("letters", None, list("hiyou")).words(list("Hi, you"))
    assert [(word.spelling, word.pronunciations) for word in words] == [
        ("Hi", (("h", "i"),)),
        ("you", (("y", "o", "u"),)),
    ]
    with pytest.raises(InputError, match="train --letters"):
        Lexicon("english", None, ARPABET).words(list("Hi, you"))
    with pytest.raises(InputError, match="no phone for the token 'QQ'"):
        Lexicon("english", None, ARPABET).words(["HH", "QQ"])
