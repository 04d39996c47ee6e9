import pytest
from saving import saved_any_way

from aligncli.errors import InputError, SetupError
from aligncli.text import ARPABET, Lexicon, read_dictionary

ENTRIES = {"café": (("K", "AE1", "F"), ("K", "EY1")), "it's": (("IH1", "T", "S"),)}
FORMS = {
    "spaces": "café K AE1 F\nit’s IH1 T S\ncafé K EY1\ncafé K EY1\n",
    "tabs": "Café\tK AE1 F\nCAFÉ\tK EY1\nit's\tIH1\tT\tS\n",
    "CMUdict": ";;; a comment\nCAFÉ  K AE1 F\nCAFÉ(2)  K EY1 # foreign\nIT'S  IH1 T S\n",
    "MFA": "café\t0.99\t0.1\t1.0\t1.2\tK EY1\ncafé\t1\tK AE1 F\nit's 1e-05 IH1 T S\n",
    "odd numbers": "café 0.9 0.1 K AE1 F\ncafé NaN K EY1\nit's -1.5 None 1 nan IH1 T S\n",
    "quoted": '"café"\t"1.0e+00"\t"K AE1 F"\ncafé\t.5\t"K EY1"\nit’s\t1\tIH1 T S\n',
    "title": "My dictionary\nword\tphones\ncafé\tK AE1 F\ncafé\tK EY1\nit's\tIH1 T S\n",
    "one-word title": "Names\ncafé K AE1 F\ncafé K EY1\nit's IH1 T S\n",
    "commas": 'word,pronunciation\ncafé,K AE1 F\n,\n"café","K EY1"\nit\'s,IH1,T,S\n',
    "semicolons": "café;0,5;K AE1 F\ncafé;0,5;K EY1\nit's;1;IH1 T S\n",
}


def phones(lexicon, text):
    return [" / ".join(map(" ".join, word.pronunciations)) for word in lexicon.words(text)]


@saved_any_way
@pytest.mark.parametrize("form", FORMS)
def test_every_form_saved_any_way(tmp_path, form, save):
    (tmp_path / "d").write_bytes(save(FORMS[form]))
    assert read_dictionary(tmp_path / "d") == ENTRIES


def test_a_digit_can_be_a_phone(tmp_path):
    (tmp_path / "d").write_text("ys\t1 s\nbal\tb a 5\n")
    assert read_dictionary(tmp_path / "d") == {"ys": (("1", "s"),), "bal": (("b", "a", "5"),)}


@pytest.mark.parametrize(
    ("text", "cause"), [("a AH0\nb\n", "line 2 .* no phones after 'b'"), (None, "No such file")]
)
def test_a_bad_dictionary_stops_the_run(tmp_path, text, cause):
    if text:
        (tmp_path / "d").write_text(text)
    with pytest.raises(SetupError, match=cause):
        read_dictionary(tmp_path / "d")


def test_the_field_dictionaries(shared):
    folder = shared / "data/field_files/dictionaries"
    mixed, tabbed, vietnamese, xsampa = map(read_dictionary, sorted(folder.iterdir()))
    assert mixed["this"] == tabbed["this"] == (("dh", "ih", "s"),)
    assert mixed["'m"] == (("m",),)
    assert phones(Lexicon("english", mixed, ARPABET), "corpus") == ["K AO1 R P AH0 S"]
    assert vietnamese["độc giả"] == (("ɗ", "o˨˩ˀ", "kp̚", "j", "aː˧˨"),)
    assert phones(Lexicon("dictionary", xsampa), "VD@` {bt") == ["V D @`", "{ b t"]


def test_entries_replace_the_built_in_ones_wherever_the_word_is_read():
    entries = {"two": (("T", "OW1"),), "r2": (("AA1",),), "[hm]": (("M",),), "um": (("spn",),)}
    found = phones(Lexicon("english", entries, ARPABET), "Two 2 two-cup R2 [hm] um")
    assert found == ["T OW1", "T OW1", "T OW1 K AH1 P", "AA1", "M", ""]


@pytest.mark.parametrize("written", ["t ah m ey t ow", "T AX M EY T OW", "t ə m ˈeɪ t oʊ"])
def test_other_names_for_english_phones(written):
    (found,) = phones(Lexicon("english", {"x": (tuple(written.split()),)}, ARPABET), "x")
    assert found.replace("1", "0") == "T AH0 M EY0 T OW0"
    assert found.count("1") == 1


def test_a_phone_that_the_model_lacks_is_named():
    with pytest.raises(SetupError, match="gives 'loch' the phone 'X'.*Its phones are: AA0"):
        Lexicon("english", {"loch": (("L", "AA1", "X"),)}, ARPABET)
    with pytest.raises(SetupError, match="the model lacks"):
        Lexicon("dictionary", {"no": (("N", "OW1"),)}, ["ɗ", "ə"])


def test_another_language():
    entries = {"l'": "l", "eau": "o", "de": "d ə", "vie": "v i˧", "rare": "ʁ", "我们": "v o"}
    entries = {word: (tuple(sounds.split()),) for word, sounds in entries.items()}
    lexicon = Lexicon("dictionary", entries, ["l", "o", "d", "ə", "v", "i"])
    found = phones(lexicon, "L’eau-de-vie, rare 12 the 我们好")
    assert found == ["l o d ə v i", "", "", "", "v o", ""]


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("Žlutý, l'e\u0301té!", ["ž l u t ý", "l é t é"]),
        ("ɛ̃tʰaː İz ΟΔΟΣ", ["ɛ̃ tʰ aː", "i z", "ο δ ο σ"]),
        ("हिन्दी", ["ह ि न द ी"]),
        ("아이 한", ["\u1161 \u1175", "\u1112 \u1161 \u11ab"]),
        ("我们。きょうコー", ["我", "们", "き ょ", "う", "こ ー"]),
        ("เขาไม่มา", ["ข เ า", "ม ไ", "ม า"]),
        ("12 ni3 [noise]", ["", "n i", ""]),
    ],
)
def test_letters_in_any_script(text, letters):
    assert phones(Lexicon("letters"), text) == letters


def test_letters_that_a_model_never_saw():
    assert phones(Lexicon("letters", None, list("acfeo")), "Café cafx дом") == [
        "c a f e",
        "c a f",
        "",
    ]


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
