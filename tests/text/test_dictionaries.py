import pytest
from saving import saved_any_way

from aligncli.errors import SetupError
from aligncli.text import ARPABET, Lexicon, read_dictionary
from aligncli.text.ipa import PHONES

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
    "short header": "Word,IPA\ncafé,K AE1 F\ncafé,K EY1\nit's,IH1 T S\n",
    "stray periods": "café. 0.9 K AE1 F\ncafé 0.5 K EY1\nit's. 1 IH1 T S\n",
    "semicolons": "café;0,5;K AE1 F\ncafé;0,5;K EY1\nit's;1;IH1 T S\n",
}


def phones(lexicon, text):
    return [" / ".join(map(" ".join, word.pronunciations)) for word in lexicon.words(text)]


@saved_any_way
@pytest.mark.parametrize("form", FORMS)
def test_every_form_saved_any_way(tmp_path, form, save):
    (tmp_path / "d").write_bytes(save(FORMS[form]))
    assert read_dictionary(tmp_path / "d") == ENTRIES


def test_full_width_digits_and_letters(tmp_path):
    (tmp_path / "d").write_text(
        "café ０．５ K EY１\ncafé ０．９ Ｋ AE1 F\nit's １ IH1 T S\n", "utf-8"
    )
    assert read_dictionary(tmp_path / "d") == ENTRIES


def test_an_abbreviation_keeps_its_period(tmp_path):
    (tmp_path / "d").write_text("no. N AH1 M B ER0\na. EY1\nchap. CH AE1 P T ER0\nu.s. Y UW1 S\n")
    assert list(read_dictionary(tmp_path / "d")) == ["no.", "a.", "chap.", "u.s."]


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


def read(tmp_path, text):
    (tmp_path / "d").write_text(text, encoding="utf-8")
    return read_dictionary(tmp_path / "d")


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("of\t0.01\tf\nof\t0.2\tɒ v\nof\t0.99\tə v\n", "ə v"),
        ("of\tf\nof\tə\nof\tə v\n", "ə v"),  # alphabetical, so the fullest
        ("on\to w ɛ n\non\tɒ n\n", "ɒ n"),  # but not the word spelt out
        ("of\tə\nof\tf\nof\tə v\n", "ə"),  # an order that somebody chose
    ],
)
def test_the_citation_form_of_an_mfa_dictionary(tmp_path, text, first):
    (variants,) = read(tmp_path, text).values()
    assert " ".join(variants[0]) == first


@pytest.mark.parametrize(("spelling", "inventory"), [("english", ARPABET), ("ipa", PHONES)])
def test_the_phones_of_mfas_english(tmp_path, spelling, inventory):
    entries = read(
        tmp_path,
        "gust\tɡ ɐ s t\nmistrust\tm ɪ s t ɹ ɐ s t\nwinner\tw ɪ ɾ̃ ɚ\nthat\td̪ æ ʈ\n"
        "divide\tɖ ɪ ʋ aj ɖ\n!sil\tsil\nuhoh\tɐ sil ow\n<unk>\tspn\n",
    )
    found = phones(
        Lexicon(spelling, entries, inventory), "gust mistrust !sil winner that divide uhoh"
    )
    assert found == [
        "G AH1 S T",
        "M IH1 S T R AH2 S T",
        "W IH1 N ER0",
        "DH AE1 T",
        "D IH1 V AY0 D",
        "AH1 OW0",
    ]


def test_xsampas_digits_are_vowels():
    entries = {"a": (("2:", "9:"),), "b": (("9",),), "c": (("S", "r\\", "a~"),)}
    assert phones(Lexicon("dictionary", entries, ["2", "9:", "S", "r\\", "a~"]), "a b") == [
        "2 9:",
        "9:",
    ]
    lexicon = Lexicon("ipa", entries, PHONES, language="de")
    assert phones(lexicon, "a c") == ["2: 9:", "S r\\ a~"]
    labels = "2:", "9:", "S", "r\\", "a~"
    assert [lexicon.model_phones(x) for x in labels] == [("ø",), ("œ",), ("ʃ",), ("ɹ",), ("ã",)]


def test_a_dictionary_overrides_in_any_language():
    entries = {"deux": (("d", "ɵːˤ"),), "l'": (("ɫ",),), "eau": (("ɔ",),), "银行卡": (("k", "a˥"),)}
    lexicon = Lexicon("ipa", entries, PHONES)
    french = lexicon.words("Deux 2 l’eau chats", "fr")
    assert [" ".join(x.pronunciations[0]) for x in french] == ["d ɵːˤ", "d ɵːˤ", "ɫ ɔ", "ʃ a"]
    chinese = lexicon.words("我们银行卡丢了", "zh")
    assert [x.spelling for x in chinese[:2]] == ["我们", "银行卡"]
    assert chinese[1].pronunciations == (("k", "a˥"),)


def test_ipa_as_transcribers_write_it():
    entries = {"a": (("ˈ", "t", "ʰ", "a", "˧˥", ".", "(ə)", "ƛ'", "N", "ᵊ"),)}
    lexicon = Lexicon("ipa", entries, PHONES, language="ipa")
    assert phones(lexicon, "a") == ["t ʰ a (ə) ƛ' N ᵊ"]
    found = [lexicon.model_phones(label)[0] for label in phones(lexicon, "a")[0].split()]
    assert found == ["t", "h", "a", "ə", "tʃ", "n", "ə"]


def test_a_symbol_that_is_no_phone_is_named():
    with pytest.raises(SetupError, match="gives 'da' the phone 'д'"):
        Lexicon("ipa", {"da": (("д", "a"),)}, PHONES, language="ru")
