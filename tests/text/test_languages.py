import json
import multiprocessing
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from aligncli.cli import app
from aligncli.errors import InputError, SetupError
from aligncli.text import ARPABET, Lexicon, looks_foreign
from aligncli.text.g2p import espeak, numbers
from aligncli.text.ipa import PHONES
from aligncli.text.languages import all_languages, find_language

LEXICON = Lexicon("ipa", None, PHONES)


def lexicon(language):
    if language == "ar":
        pytest.importorskip("dengjen_tashkeel_py")
    return LEXICON


def said(text, language):
    return [
        ["".join(x) for x in word.pronunciations]
        for word in lexicon(language).words(text, language)
    ]


@pytest.mark.parametrize(
    ("code", "others"),
    {
        "en": "EN en_us en-GB eng English",
        "fr": "fra fre fr-CA fr_fr French",
        "zh": "cmn zh-CN zh-TW cmn_hans_cn zho Mandarin",
        "yue": "zh-HK zh-yue yue_hant_hk",
        "pt-BR": "pt_br",
        "es-419": "es_419 es-MX",
        "nb": "no nb_no nob",
        "sv": "sv-SE",
        "rm": "rm-sursilv",
        "fil": "tl fil_ph",
        "ar": "arb ar_eg",
    }.items(),
)
def test_the_ways_to_name_a_language(code, others):
    assert {find_language(other).code for other in others.split()} == {code}


def test_a_language_that_cannot_be_served():
    for code in "xx", "not a code", "../fr":
        with pytest.raises(SetupError, match="unknown language .* `aligncli languages`"):
            Lexicon("ipa", None, PHONES, language=code)
    with pytest.raises(InputError, match="unknown language 'xx'"):
        LEXICON.words("text", "xx")
    with pytest.raises(InputError, match="knows only English"):
        Lexicon("english", None, ARPABET).words("bonjour", "fr")
    assert Lexicon("letters").words("ab", "xx")[0].pronunciations == (("a", "b"),)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "« L’eau, peut-être ! »", "L’eau=lo peut-être=pøtɛtʁ"),
        ("fr", "Il y a", "Il=il y=i a=a"),
        ("pt", "É o", "É=ɛ o=u"),
        ("de", "Die Kirche", "Die=diː Kirche=kɪʁçə"),
        ("ru", "В доме я", "В=v доме=domʲi я=ja"),
        ("zh", "我们的银行。", "我们=wɔ˧˩˧mən 的=tɤ 银行=i˧˥nxɑ˧˥ŋ"),
        ("yue", "食早餐", "食=se˨k̚ 早餐=t͡sou̯˧˥t͡sʰaː˥n"),
        ("ja", "私は東京へ行った", "私=wätäɕi は=wä 東京=to̞ːkʲo̞ː へ=e̞ 行った=itːä"),
        ("ko", "전 같은 합니다", "전=tɕʌn 같은=ɡatʰɯn 합니다=hamnida"),
        ("th", "เขามาโรงเรียน", "เขา=kʰa˩˩˦w มา=maː˧ โรงเรียน=roː˧ŋri˧ən"),
        ("ar", "في الشمس", "في=fiː الشمس=ʔaʃːams"),
        ("hi", "मोहन के साथ।", "मोहन=moːhən के=keː साथ=saːtʰ"),
        ("vi", "được", "được=ɗɨə˨˩ˀk"),
        ("wo", "jànt", "jànt=dʒaːnt"),
        ("und", "Shilingi Москва", "Shilingi=ʃiliŋi Москва=moskva"),
        ("ipa", "/həˈloʊ/ [wɝld], t͡ʃa˥˩ [cough]", "həˈloʊ=həloʊ wɝld=wɝld t͡ʃa˥˩=t͡ʃa˥˩ [cough]="),
    ],
)
def test_ordinary_text(language, text, expected):
    words = lexicon(language).words(text, language)
    assert [
        f"{x.spelling}={''.join(sum(x.pronunciations[:1], ()))}" for x in words
    ] == expected.split()
    assert all(text[slice(*word.span)] == word.spelling and not word.guessed for word in words)


@pytest.mark.parametrize(
    ("language", "text", "spoken"),
    [
        ("en", "$43", "forty three dollars"),
        ("en", "1990s", "nineteen nineties"),
        ("en", "Dr.", "doctor"),
        ("en", "Harbour", "Harbour"),
        ("fr", "M. Dupont", "monsieur"),
        ("de", "z.B. so", "zum Beispiel"),
        ("fr", "10 000", "dix mille"),
        ("fr", "3,5", "trois virgule cinq"),
        ("fr", "10€", "dix euros"),
        ("fr", "XIXe", "dix-neuvième"),
        ("de", "1990", "neunzehnhundertneunzig"),
        ("de", "3. Mai", "dritten"),
        ("es", "1.500", "mil quinientos"),
        ("zh", "2019年", "二零一九"),
        ("zh", "50%", "百分之五十"),
        ("th", "21", "ยี่ สิบ เอ็ด"),
        ("ar", "٣", "ثلاثة"),
    ],
)
def test_what_is_said(language, text, spoken):
    word = lexicon(language).words(text, language)[0]
    assert len(word.spoken) == len(word.pronunciations)
    assert spoken in word.spoken[: word.readings]


def test_icu_spells_numbers_in_each_language_that_is_listed():
    assert not [x for x in numbers.LANGUAGES if numbers.cardinals("21", x)[0] == "twenty-one"]


def test_french_liaison_and_schwa():
    assert said("les amis les chats", "fr")[::2] == [["le", "lez"], ["le"]]
    assert said("petit", "fr") == [["pəti", "pti"]]
    assert said("quatre", "fr") == [["katʁ", "kat", "katʁə"]]
    assert said("qu' il", "fr")[0] == ["k"]


def test_german_reductions():
    assert said("haben wir es", "de") == [["haːbən", "haːm"], ["viːʁ", "viːɐ̯"], ["ɛs", "s"]]


def test_the_vowels_that_a_script_omits():
    assert said("يستخدمون", "ar")[0][0] == "jastaχdimuːn"
    assert said("الشَّمْسُ", "ar") == [["ʔaʃːams", "ʔaʃːamsu", "ʃːams", "ʃːamsu"]]
    (hebrew,) = said("הגדולה", "he")
    assert "həɡdula" in hebrew and "hɡdula" not in hebrew


def test_phrase_ends():
    words = LEXICON.words("Dr. Who came, saw\nand “won” it")
    assert [x.spelling for x in words if x.ends_phrase] == ["came", "saw", "and", "won", "it"]


def test_every_language_reads_a_word(capfd):
    assert len(all_languages()) > 250
    for code in all_languages().keys() - {"ar"}:
        (word,) = LEXICON.words("mana", code)
        assert word.pronunciations, code
    assert not capfd.readouterr().err  # where eSpeak complains of a voice without rules


@pytest.mark.parametrize(
    "language", ["fr", "ar", "hi", "zh", "yue", "ja", "th", "wo", "und", "ipa"]
)
def test_any_text_gives_labels_that_the_model_has(language):
    rng = random.Random(0)
    pieces = [*"aéßЖ中ーッっ한ก่ๆำकि्اّ٣²½ʰː˥́ \n\0.,'-%€[]()<😀\ud800\u200d", "12", "XIV", "9" * 30]
    for _ in range(60):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 12)))
        for word in lexicon(language).words(text, language):
            assert text[slice(*word.span)] == word.spelling
            assert all(LEXICON.model_phones(x, language) for x in sum(word.pronunciations, ()))


def read_chat(voice):
    return espeak.phonemes("chat", voice)


def test_espeak_in_threads_and_in_processes_forked_meanwhile():
    voices = ["fr", "de", "es"] * 40
    expected = list(map(read_chat, voices))
    with ThreadPoolExecutor(3) as threads:
        found = threads.map(read_chat, voices)
        if sys.platform == "linux":
            context = multiprocessing.get_context("fork")
            child = context.Process(target=lambda: sys.exit(read_chat("de") != expected[1]))
            child.start()
            child.join(20)
            assert child.exitcode == 0
        assert list(found) == expected and len(set(expected)) == 3


def test_english_loads_no_other_languages_library():
    script = (
        "import sys; from aligncli.text import Lexicon; Lexicon('ipa').words('Hello');"
        "print([name for name in sys.modules if 'text.g2p' in name or name == 'langcodes'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_the_command_lists_each_language():
    rows = {
        x["code"]: x for x in json.loads(CliRunner().invoke(app, ["languages", "--json"]).stdout)
    }
    assert rows.keys() == all_languages().keys()
    assert rows["wo"]["name"] == "Wolof" and rows["nn"]["source"] == "eSpeak NG, as nb"
    assert not rows["und"]["trained"]
    assert re.search(
        r"^fr +French.* eSpeak NG +(yes|no)$", CliRunner().invoke(app, "languages").stdout, re.M
    )


def test_a_transcript_that_looks_foreign():
    assert looks_foreign("Il faut respecter le principe d’autonomie des assemblées.")
    assert looks_foreign("我们的银行")
    assert not looks_foreign("Mr. Okonkwo paid $43 for three old maps [toux et rires prolongés]")
    assert not looks_foreign("")


@pytest.mark.parametrize(("language", "word"), [("fr", "mot"), ("ru", "слово"), ("und", "ma")])
def test_a_footnotes_mark_or_a_tone_number_is_not_read_out(language, word):
    assert said(f"{word}¹²", language) == said(f"{word}.¹", language) == said(word, language)


def test_a_power_in_a_unit_is_read_out():
    assert "carré" in LEXICON.words("5m²", "fr")[0].spoken[0]


def test_onnx_runtimes_telemetry_is_off_before_arabic_loads_it(tmp_path, monkeypatch):
    stand_in = "import os\nprint(os.environ.get('ORT_DISABLE_TELEMETRY'))\ntashkeel = None"
    (tmp_path / "dengjen_tashkeel_py.py").write_text(stand_in)
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import aligncli.text.g2p.arabic"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "1"
