"""Drives the review page in Chromium and Firefox, as Debian ships them."""

import json
import os
import shutil

import pytest

_WATCH = """
    window.problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
    window.played = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when, offset, length) {
        const word = document.querySelector(".selected")?.textContent;
        played.push({ word, start: view.passage.start + offset, length, at: performance.now() });
        start.call(this, when, offset, length);
    };
"""


def start(name, downloads):
    webdriver = pytest.importorskip("selenium.webdriver")
    driver = shutil.which({"chromium": "chromedriver", "firefox": "geckodriver"}[name])
    program = shutil.which(name) or shutil.which(f"{name}-esr")
    if not (program and driver):
        pytest.skip(f"needs {name} and its WebDriver")
    if name == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        browser = webdriver.Firefox(options, webdriver.FirefoxService(driver))
    else:
        options = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in ("headless", "disable-gpu", "disable-quic", "disable-component-update"):
            options.add_argument(f"--{flag}")
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    browser.set_window_size(1280, 860)
    return browser


class Tab:
    def __init__(self, browser, downloads):
        self.browser, self.downloads = browser, downloads

    def open(self, address, name):
        """Loads a folder's page, or an address, afresh, and waits for the passage `name`."""
        self.browser.get("about:blank")
        self.browser.get(address if isinstance(address, str) else (address / "index.html").as_uri())
        return self._watch(name)

    def reload(self, name):
        self.browser.refresh()
        return self._watch(name)

    def run(self, script, *arguments):
        # Firefox runs a driver's scripts in a sandbox, which cannot see the page's constants.
        call = f"(function () {{ {script} }})(...{json.dumps(arguments)})"
        return self.browser.execute_script("return window.eval(arguments[0])", call)

    def value(self, expression, *arguments):
        return self.run(f"return {expression}", *arguments)

    def wait(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        return WebDriverWait(self.browser, 20, 0.02).until(lambda _: condition())

    def settle(self):
        self.wait(lambda: self.value("!journey.opening && !journey.queue.length"))

    def shows(self, name):
        self.wait(lambda: self.text("#name") == name)
        self.settle()

    def texts(self, selector):
        script = "[...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.value(script, selector)

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def find(self, selector, text=None):
        index = 0 if text is None else self.texts(selector).index(text)
        return self.browser.find_elements("css selector", selector)[index]

    def click(self, selector, text=None):
        self._actions().click(self.find(selector, text)).perform()
        self.settle()

    def press(self, *keys, shift=False, settle=True):
        """Each is text to type, or a key's name in capitals, such as ARROW_LEFT."""
        from selenium.webdriver import Keys

        actions = self._actions().key_down(Keys.SHIFT) if shift else self._actions()
        actions.send_keys(*(getattr(Keys, key) if key.isupper() else key for key in keys))
        (actions.key_up(Keys.SHIFT) if shift else actions).perform()
        if settle:
            self.settle()

    def export(self):
        """The verdicts file that the browser saves."""
        path = self.downloads / "verdicts.json"
        path.unlink(missing_ok=True)
        self.click("#export")
        self.wait(lambda: path.exists() and path.stat().st_size)
        return path

    def _actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.browser, duration=0)

    def _watch(self, name):
        self.run(_WATCH)
        self.shows(name)
        return self
