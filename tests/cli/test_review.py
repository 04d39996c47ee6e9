"""The review page, in real browsers."""

import json
from itertools import pairwise

import browsers
import numpy as np
import pytest
import soundfile
from planted import at_random, recording, utterance, word, write_corpus

from aligncli.corpus import Failure
from aligncli.outputs.review.passages import RATE, passages
from aligncli.runs.review_folder import ReviewFolder
from aligncli.runs.verdicts import Verdicts

TEXTS = {"fine": "“All is well.”", "poor": "one wrong word", "worst": "wrong and never"}


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with browsers.start(request.param, downloads) as started:
        yield browsers.Tab(started, downloads)


@pytest.fixture
def tab(browser):
    yield browser
    assert browser.value("problems") == []
    fetched = browser.value("performance.getEntriesByType('resource').map((x) => x.name)")
    assert all(address.startswith("file:") for address in fetched)


@pytest.fixture
def reviewed(cli, even, tmp_path):
    def review(texts, *options, seconds=3.5):
        cli("review", write_corpus(tmp_path / "corpus", texts, seconds), tmp_path / "out", *options)
        return tmp_path / "out"

    return review


def write_page(folder, *utterances, failures=()):
    review = ReviewFolder(folder)
    review.prepare()
    listings = [x for each in utterances for x in review.save(recording(each))]
    review.finish(folder, [*listings, *review.save_failures(failures, None)], Verdicts(), "en")
    return folder


def heard(tab):
    return [(x["start"], x["length"]) for x in tab.value("played")]


def left(tab, selector, text=None):
    return tab.find(selector, text).rect["x"]


def test_worst_first_coloured_and_heard_by_a_click(reviewed, tab):
    tab.open(reviewed(TEXTS | {"lost": "A foreign text."}), "worst")
    assert tab.texts(".row .id") == ["lost", "worst", "poor", "fine"]
    tab.click(".row .id", "poor")
    assert tab.texts("#words div") == ["one", "wrong", "word"]
    assert "".join(tab.texts("#phones div")) == "ONEWRONGWORD"
    colours = tab.value("[...$('words').children].map((x) => getComputedStyle(x).backgroundColor)")
    assert colours[0] == colours[2] != colours[1]
    tab.click("#words div", "wrong")
    tab.click("#phones div", "N")
    assert heard(tab) == [(1.5, 0.75), (0.75, 0.25)]
    assert "N · 0:00.750 to 0:01.000 (250 ms)" in tab.text("#details")
    tab.press("ARROW_RIGHT", "ARROW_RIGHT", shift=True)
    assert "wrong · W · 0:01.500 to 0:01.650" in tab.text("#details")
    tab.click(".row .id", "fine")
    assert tab.text("#transcript") == "“All is well.”"

    tab.click(".row .id", "lost")
    assert tab.text("#message") == "the transcript does not match the audio"
    assert tab.text("#transcript") == "A foreign text."
    tab.press(" ")
    assert heard(tab)[-1] == (0, 3.5)


def test_keys_step_through_the_doubtful_words_from_the_first(reviewed, tab):
    tab.open(reviewed(TEXTS), "worst")
    steps = [("n", "worst", "wrong"), ("n", "worst", "never"), ("n", "poor", "wrong")]
    steps += [("n", "poor", "wrong"), ("ARROW_LEFT", "poor", "one"), ("p", "worst", "never")]
    for key, name, selected in steps:
        tab.press(key)
        assert (tab.text("#name"), tab.text(".selected")) == (name, selected)
    assert [x["word"] for x in tab.value("played")] == ["wrong", "never", "wrong", "one", "never"]


@pytest.mark.parametrize("key", ["n", "p"])
def test_keys_pressed_during_a_load_skip_no_word(reviewed, tab, key):
    out = reviewed({"a": "wrong so wrong", "b": "so wrong so", "c": "so so wrong"})
    names = "abc" if key == "n" else "cba"
    tab.open(f"{(out / 'index.html').as_uri()}#id={names[0]}", names[0])
    tab.run("""const quick = load;
        load = (file) => new Promise((go) => setTimeout(go, 200)).then(() => quick(file))""")
    tab.press(key * 4)
    played = tab.value("played")
    assert [x["start"] for x in played] == [0.5, 2.5, 1.5, 2.5][:: 1 if key == "n" else -1]
    assert played[3]["at"] - played[2]["at"] > 200


def test_a_reload_a_link_and_back_return_to_the_same_word(reviewed, tab):
    out = reviewed(TEXTS | {"a&b #1 é": "so " * 26 + "wrong here " + "so " * 12}, seconds=40.5)
    tab.open(out, "worst")
    tab.press("/", "&b", "ENTER", "ARROW_RIGHT")
    place = tab.text("#place"), tab.text("#details"), len(tab.texts(".row"))
    assert place[1].startswith("here") and place[0] != "0:00"

    def is_back():
        tab.shows("a&b #1 é")
        return (tab.text("#place"), tab.text("#details"), len(tab.texts(".row"))) == place

    assert tab.reload("a&b #1 é") and is_back()
    assert tab.open(tab.browser.current_url, "a&b #1 é") and is_back()
    tab.press("[", "ARROW_RIGHT")
    assert not is_back()
    tab.browser.back()
    tab.wait(is_back)


def test_verdicts_are_remembered_exported_and_applied(cli, reviewed, tab, tmp_path):
    texts = {"fine": "all is well", "poor": "one wrong word", "typo": "😀 a wrong\nwrong text"}
    tab.open(reviewed(texts), "typo")
    tab.press("ARROW_RIGHT", "e", "right", "ENTER", "ARROW_DOWN", "b", "g")
    tab.press("ARROW_DOWN", "b")
    tab.reload("fine")
    assert tab.texts(".signs") == ["✎", "✓", "✗"]
    tab.click(".row .id", "typo")
    assert tab.value("$('retyped').value") == "😀 a wrong right text"
    verdicts = tab.export()

    scored = cli("score", tmp_path / "corpus", "--json", "--verdicts", verdicts)
    rows = [json.loads(line) for line in scored.stdout.splitlines()]
    assert [(x["word"], x["confidence"]) for x in rows] == [
        *(("all", 0), ("is", 0), ("well", 0), ("one", 1), ("wrong", 1), ("word", 1)),
        *(("a", 0.9), ("wrong", 0.2), ("right", 0.9), ("text", 0.9)),
    ]

    # A second round, in another browser, adds to the first.
    tab.run("localStorage.clear()")
    tab.open(reviewed(texts, "--verdicts", verdicts), "fine")
    tab.press("b", "ARROW_DOWN")
    tab.press("e", "good", "ENTER")
    scored = cli("score", tmp_path / "corpus", "--json", "--verdicts", tab.export())
    rows = [json.loads(line) for line in scored.stdout.splitlines()]
    assert [x["word"] for x in rows[6:]] == ["a", "good", "right", "text"]
    assert [x["confidence"] for x in rows[:6]] == [0.9] * 3 + [1] * 3


def test_zooming_keeps_its_place_and_the_axis_its_labels(reviewed, tab):
    tab.open(reviewed({"a": "so " * 12 + "wrong " + "so " * 7}, seconds=10), "a")
    middle = "(({ x, width }) => x + width / 2)($('selection').getBoundingClientRect())"
    before = tab.value(middle)
    tab.press("+" * 6)
    assert tab.value(middle) == pytest.approx(before, abs=4)
    edges = tab.value("[...$('axis').children].map((x) => x.getBoundingClientRect().x)")
    assert sum(300 < x < 1200 for x in edges) >= 5
    assert len(set(tab.texts("#axis span"))) == len(edges)

    tab.run("$('scroller').scrollLeft = 4000")  # away from the selected word
    looked_at = "timeAt($('scroller').scrollLeft + $('scroller').clientWidth / 2)"
    before = tab.value(looked_at)
    tab.press("-")
    assert tab.value(looked_at) == pytest.approx(before, abs=0.002)


def test_an_interview_names_its_speakers_and_goes_turn_by_turn(reviewed, tab, monkeypatch):
    # The planted aligner hears whatever it is given, so it must not be asked about the labels.
    monkeypatch.setattr("aligncli.runs.sources.revise", lambda _, x, audio, result: (x, result))
    text = "INT: Is it wrong?\nANN: " + "so " * 30 + "\nINT: Thanks."
    tab.open(reviewed({"talk": text}, seconds=34.5), "talk")
    assert (tab.text("#place"), tab.text("#transcript").strip()) == ("0:00 · INT", "Is it wrong?")
    places = left(tab, "#earlier"), left(tab, "#later")
    tab.click("#turn")
    assert tab.text("#place") == "0:03 · ANN"
    tab.press("t")
    assert (tab.text("#place"), tab.text("#transcript").strip()) == ("0:33 · INT", "Thanks.")
    assert (left(tab, "#earlier"), left(tab, "#later")) == places
    assert not tab.find("#later").is_enabled()
    tab.press("t", shift=True)
    assert tab.text("#place") == "0:03 · ANN"


def test_a_short_word_is_heard_in_context(tab, tmp_path):
    words = [word("a", (0, 1), "AH0", 1.0, 1.03)]
    tab.open(write_page(tmp_path, utterance("a", words, 2)), "a").press("ARROW_RIGHT")
    assert heard(tab) == [pytest.approx((0.865, 0.3))]


def test_right_to_left_and_unspaced_scripts_read_as_written(tab, tmp_path):
    hebrew = [word("<unk>", None, "spn", 0, 0.5), word("שלום", (0, 4), "ʃ", 0.5, 1)]
    hebrew += [word("עולם", (6, 10), "o", 1, 2)]
    chinese = [word("你好", (1, 3), "n", 0, 1), word("世界", (4, 6), "ʂ", 1, 2)]
    both = utterance("שלום, עולם!", hebrew, 2), utterance("「你好，世界」", chinese, 2, id="b")
    tab.open(write_page(tmp_path, *both), "a")
    assert left(tab, "#transcript span", "שלום") > left(tab, "#transcript span", "עולם")
    assert left(tab, "#words div", "שלום") < left(tab, "#words div", "עולם")
    tab.press("ARROW_DOWN")
    assert tab.text("#transcript") == "「你好，世界」"


def test_textgrids_are_shown_without_the_model(cli, even, reviewed, tab, tmp_path):
    corpus = write_corpus(tmp_path / "corpus", {"poor": "One wrong word."}, 3.5)
    cli("align", corpus, tmp_path / "grids")
    even.calls()
    tab.open(reviewed({}, "--alignments", tmp_path / "grids"), "poor").press("ARROW_RIGHT")
    assert not even.calls()
    assert (tab.text("#status"), tab.text("#transcript")) == ("unscored", "One wrong word.")
    assert tab.text("#details") == "One · O N E · 0:00.500 to 0:01.250 (750 ms)"


def test_the_spectrogram_shows_a_tone_where_and_when_it_is(cli, even, tab, tmp_path):
    time = np.arange(2 * RATE) / RATE
    soundfile.write(tmp_path / "a.wav", 0.01 * np.sin(2 * np.pi * 2000 * time) * (time > 1), RATE)
    cli("review", tmp_path / "a.wav", tmp_path / "out", "--text", "ah", "--attention")
    tab.open(tmp_path / "out", "a")
    green = """[...$('spectrogram').getContext('2d').getImageData(arguments[0], 0, 1, 128).data]
        .filter((_, at) => at % 4 == 1).reverse()"""
    before, after = tab.value(green, 495), tab.value(green, 505)
    assert len(set(before)) == 1 and np.argmax(after) == 2000 / 8000 * 128
    size = "(({ width, height }) => [width, height])($('attention').firstElementChild)"
    assert tab.value(size) == [200, 2]
    assert tab.find("#attention path").is_displayed()
    tab.press("a")
    assert not tab.find("#attention").is_displayed()


def test_markup_is_shown_as_text(tab, tmp_path):
    markup = '</script><img src=x onerror="window.ran=1"><!-- {{data}} \u2028.'
    words = [word(markup, (0, len(markup)), markup, 0, 1, confidence=0.1)]
    write_page(tmp_path, utterance(markup, words, 1, id=markup), failures=[Failure("b", markup)])
    tab.open(tmp_path, markup).press("e", "ENTER", "g")
    shown = ".row:first-child small, .current .id, #transcript span, .tier div, #details .name"
    assert tab.texts(shown) == [markup] * 6
    assert tab.texts("img") == [] and tab.value("window.ran") is None


def test_a_long_list_draws_what_is_in_sight_and_filters(tab, tmp_path):
    prefix = "a/very/long/path/that/every/one/of/them/shares/u"
    failures = [Failure(f"{prefix}{number:05}", "no audio") for number in range(10_000)]
    tab.open(write_page(tmp_path, failures=failures), f"{prefix}00000")
    assert len(tab.texts(".row")) < 20
    box, text = (tab.find(selector).rect for selector in (".row .id", ".row .id bdi"))
    assert text["x"] < box["x"] and text["x"] + text["width"] <= box["x"] + box["width"] + 1
    tab.run("$('list').scrollTop = 1e9")
    tab.wait(lambda: f"{prefix}09999" in tab.texts(".row .id"))
    tab.press("/", " u0123 ")
    assert (len(tab.texts(".row")), tab.text("#no-match")) == (10, "")
    tab.press("x")
    assert (tab.texts(".row"), tab.text("#no-match")) == ([], "No id or speaker has “u0123 x”.")


def test_a_long_recording_opens_at_its_doubtful_passage(reviewed, tab):
    tab.open(reviewed({"long": "so " * 100 + "wrong " + "so " * 19}, seconds=120.5), "long")
    tab.press("r")
    assert tab.text(".selected") == "wrong" and heard(tab) == [pytest.approx((100.5, 0.75))]
    tab.press("[")
    assert tab.value("list.current.end") < 100


def test_passages_hold_every_word_and_their_own_samples():
    words = [word("lost", (0, 1)), word("<unk>", None, "spn", 40, 90)]
    for at in range(100):
        words += [word("a", (0, 1), "A", 100 + at, 101 + at), word("gone", (0, 1))]
    aligned = utterance("a", words, 260)
    aligned.audio.source[:, 0] = np.arange(260 * RATE) / RATE / 260  # each sample tells its time
    found = list(passages(recording(aligned), aligned))
    assert max(x.end - x.start for x in found) <= 24
    for passage in found:
        edges = max(passage.start - 0.3, 0), min(passage.end + 0.3, 260)
        assert 260 * passage.samples[[0, -1]] == pytest.approx(edges, abs=1e-3)
    listed = [x.word for passage in found for x in passage.words]
    assert [x for x in listed if x.span] == [x for x in words if x.span]
    assert sum(not x.span for x in listed) == 4


@pytest.mark.parametrize("seed", range(10))
def test_passages_share_out_the_transcript(monkeypatch, seed):
    for name, seconds in {"_UNCUT": 1.5, "_SHORTEST": 0.4, "_LONGEST": 1.2}.items():
        monkeypatch.setattr(f"aligncli.outputs.review.passages.{name}", seconds)
    aligned = at_random(seed)
    ranges = [x.characters for x in passages(recording(aligned), aligned)]
    held = {at for characters in ranges for at in characters}
    assert held >= {at for at, letter in enumerate(aligned.utterance.text) if letter.strip()}
    assert all(one.start <= other.start for one, other in pairwise(ranges))


def test_below_keeps_only_doubtful_passages_and_clears_the_rest(reviewed):
    assert len(list(reviewed(TEXTS).glob("passages/*"))) == 3
    assert len(list(reviewed(TEXTS, "--below", 0.1).glob("passages/*"))) == 1


def test_someone_elses_page_is_not_replaced(cli, even, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert cli("review", write_corpus(tmp_path / "corpus", TEXTS), tmp_path).exit_code == 2
    assert (tmp_path / "index.html").read_text() == "mine"
