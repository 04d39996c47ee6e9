"""The review page, in a real browser."""

import shutil

import numpy as np
import pytest
import soundfile
from planted import utterance, word, write_corpus

from aligncli.corpus import Failure
from aligncli.outputs.review.page import Row, page, script
from aligncli.outputs.review.passages import RATE, passages

LISTEN = """
    window.played = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when, ...stretch) {
        played.push(stretch);
        start.call(this, when, ...stretch);
    };
"""
TEXTS = {"fine": "all is well", "poor": "one wrong word", "worst": "wrong and never"}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    tab, problems = browser.new_page(), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("request", lambda request: request.url.startswith("file:") or problems.append(request))
    tab.add_init_script(LISTEN)

    def open_page(folder, name):
        tab.goto((folder / "index.html").as_uri())
        shows(tab, name)
        return tab

    yield open_page
    tab.close()
    assert not problems


@pytest.fixture
def reviewed(cli, even, tmp_path):
    def review(texts, *options, seconds=3.5):
        cli("review", write_corpus(tmp_path / "corpus", texts, seconds), tmp_path / "out", *options)
        return tmp_path / "out"

    return review


def shows(tab, name):
    tab.wait_for_function("name => $('name').textContent.startsWith(name)", arg=name)


def texts(tab, selector):
    return tab.locator(selector).all_text_contents()


def test_worst_first_coloured_and_heard_by_a_click(reviewed, opened):
    tab = opened(reviewed(TEXTS | {"lost": "foreign"}), "worst")
    assert texts(tab, ".row b") == ["lost", "worst", "poor", "fine"]
    tab.click(".row >> text=poor")
    shows(tab, "poor")
    assert texts(tab, "#words div") == ["one", "wrong", "word"]
    assert "".join(texts(tab, "#phones div")) == "ONEWRONGWORD"
    colours = tab.locator("#words div").evaluate_all(
        "x => x.map(y => getComputedStyle(y).background)"
    )
    assert colours[0] == colours[2] != colours[1]
    tab.click("#words >> text=word")
    assert tab.evaluate("played") == [[2.5, 0.75]]
    tab.click(".row >> text=lost")
    shows(tab, "lost")
    assert texts(tab, "#transcript") == ["the transcript does not match the audio"]


def test_keys_step_through_the_doubtful_words(reviewed, opened):
    tab = opened(reviewed(TEXTS), "worst")
    steps = [("n", "worst", "never"), ("n", "poor", "wrong"), ("n", "poor", "wrong")]
    for key, name, selected in [*steps, ("ArrowLeft", "poor", "one"), ("p", "worst", "never")]:
        tab.keyboard.press(key)
        shows(tab, name)
        assert texts(tab, ".selected") == [selected]
    assert tab.evaluate("played")[1:3] == [[1.5, 0.75], [0.5, 0.75]]


def test_the_spectrogram_shows_a_tone_where_and_when_it_is(cli, even, opened, tmp_path):
    time = np.arange(2 * RATE) / RATE
    soundfile.write(tmp_path / "a.wav", 0.01 * np.sin(2 * np.pi * 2000 * time) * (time > 1), RATE)
    cli("review", tmp_path / "a.wav", tmp_path / "out", "--text", "ah", "--attention")
    tab = opened(tmp_path / "out", "a")
    green = """x => [...$('spectrogram').getContext('2d').getImageData(x, 0, 1, 128).data]
        .filter((_, at) => at % 4 == 1).reverse()"""
    before, after = tab.evaluate(green, 495), tab.evaluate(green, 505)
    assert len(set(before)) == 1 and np.argmax(after) == 2000 / 8000 * 128
    assert tab.evaluate(
        "(({width, height}) => [width, height])($('attention').firstElementChild)"
    ) == [200, 2]
    assert tab.is_visible("#attention path")
    tab.keyboard.press("a")
    assert not tab.is_visible("#attention")


def test_markup_is_shown_as_text(opened, tmp_path):
    markup = '</script><img src=x onerror="window.ran=1"><!-- {{data}} \u2028'
    [passage] = passages(utterance(markup, [word(markup, (0, 9), markup, 0, 1)], 1, id=markup))
    (tmp_path / "a.js").write_bytes(script(passage, None))
    index = page(markup, [Row.of(passage, "a.js")], [Failure(markup, markup)])
    (tmp_path / "index.html").write_bytes(index)
    tab = opened(tmp_path, markup)
    tab.click("#words div")
    shown = "#title, .row b, .row small, #transcript span, .tier div, #details b"
    assert texts(tab, shown) == [markup] * 9
    assert tab.locator("img").count() == 0 and tab.evaluate("window.ran") is None


def test_a_long_list_draws_only_what_is_in_sight(opened, tmp_path):
    failures = [Failure(f"u{number:05}", "no audio") for number in range(10_000)]
    (tmp_path / "index.html").write_bytes(page("many", [], failures))
    tab = opened(tmp_path, "u00000")
    assert tab.locator(".row").count() < 20
    tab.evaluate("$('list').scrollTop = 1e9")
    tab.click(".row >> text=u09999")
    tab.fill("#filter", "U0123")
    assert len(texts(tab, ".row b")) == 10


def test_a_long_recording_opens_at_its_doubtful_passage(reviewed, opened):
    out = reviewed({"long": "so " * 100 + "wrong " + "so " * 19}, seconds=120.5)
    tab = opened(out, "long")
    assert texts(tab, ".selected") == ["wrong"]
    tab.keyboard.press("r")
    assert tab.evaluate("view.passage.start + played[0][0]") == pytest.approx(100.5)
    tab.keyboard.press("[")
    tab.wait_for_function("view.passage?.end < 100")


def test_passages_hold_every_word_and_their_own_samples():
    words = [word("lost", (0, 1)), word("<unk>", None, "spn", 40, 90)]
    for at in range(100):
        words += [word("a", (0, 1), "A", 100 + at, 101 + at), word("gone", (0, 1))]
    found = list(passages(utterance("", words, 260)))
    assert max(x.end - x.start for x in found) <= 24
    assert all(len(x.samples) == pytest.approx((x.end - x.start) * RATE, abs=1) for x in found)
    listed = [x for passage in found for x in passage.words if x.word != "<unk>"]
    assert listed == [x for x in words if x.word != "<unk>"]


def test_below_keeps_only_doubtful_passages_and_clears_the_rest(reviewed):
    assert len(list(reviewed(TEXTS).glob("passages/*"))) == 3
    assert len(list(reviewed(TEXTS, "--below", 0.1).glob("passages/*"))) == 1


def test_someone_elses_page_is_not_replaced(cli, even, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert cli("review", write_corpus(tmp_path / "corpus", TEXTS), tmp_path).exit_code == 2
    assert (tmp_path / "index.html").read_text() == "mine"
