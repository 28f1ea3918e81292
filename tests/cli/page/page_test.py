#!/usr/bin/env python3
"""Opens reports in headless Chromium, and uses them as a reader would."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ROOT = Path(__file__).resolve().parents[3]
MARKUP = '</script><img src=x onerror="document.title=1"><!--]]>&amp;\x1b[31m\x9b\uffff'


def transaction(process, steps, outcome="ok"):
    return [{"type": kind, "process": process, "value": steps} for kind in ("invoke", outcome)]


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        options = webdriver.ChromeOptions()
        for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage",
                     "--window-size=1280,900"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
        cls.browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, command, *more):
        self.page, self.xml = self.folder / "page.html", self.folder / "junit.xml"
        self.ran = subprocess.run([ROOT / "build" / "tsafe", *command.split(), *more, "--html",
                                   self.page, "--junit", self.xml], capture_output=True, text=True)
        self.browser.get(self.page.as_uri())

    def history(self, events, name="history.jsonl"):
        (self.folder / name).write_text("".join(json.dumps(event) + "\n" for event in events))
        return self.folder / name

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.get_attribute("textContent") for element in self.all(selector)]

    def press(self, key):
        self.all("body")[0].send_keys(key)

    def click(self, name):
        next(button for button in self.all("button") if name in button.text).click()

    def test_a_run_has_lanes_messages_and_clocks_and_steps_by_keyboard(self):
        self.open("explore spanner --bug no-commit-wait")
        self.assertEqual(self.texts(".heads .lane"), ["writer 1", "shard 0", "reader 1"])
        self.assertEqual(self.texts(".arrow-label"), ["request", "committed", "initial value"])
        self.assertEqual(len(self.all(".span.clock")), 2)
        self.assertEqual(self.texts(".instant .words"),
                         ["reader 1's read timestamp", "writer 1's commit timestamp"])
        self.assertIn("Step 6 of 6", self.texts(".changes")[0])
        self.press(Keys.HOME)
        self.press(Keys.ARROW_DOWN)
        self.assertIn("coordinatingfalse → true", self.texts(".changes")[0])
        self.assertIn("receives writer 1's request", self.texts(".current")[0])

    def test_crashes_and_commit_wait_are_drawn(self):
        self.open("explore spanner --bug unlogged-decision --readers 0")
        self.assertEqual(len(self.all(".cross")), 2)
        self.assertEqual(len(self.all(".span.wait")), 1)

    def test_a_passing_run_shows_properties_and_actions(self):
        self.open("explore 2pc")
        self.assertIn("atomicityholds", "".join(self.texts("tr")))
        self.assertIn("receive-vote", self.texts("td"))

    def test_a_rejected_log_shows_the_unlogged_steps(self):
        log = [{"tsafe_trace": 1, "model": "2pc"}, {"actor": "participant 1", "action": "prepare"},
               {"actor": "coordinator", "action": "commit"}]
        self.open("replay", self.history(log))
        self.assertEqual(len(self.all(".row.unlogged")), 2)
        self.assertIn("cannot explain event 2", self.texts(".callout")[0])

    def test_a_large_history_opens_on_its_violation_and_zooms(self):
        events = [event for n in range(60_000) for event in
                  transaction(n % 7, [["w", n % 50, n]], "ok" if n % 9 else "info")]
        events[80_000:80_000] = [
            *transaction("a", [["w", "x", 1]]), {"process": "nemesis", "f": "kill"},
            *transaction("b", [["r", "x", None]])]
        self.open("check", self.history(events))
        self.assertLess(self.page.stat().st_size, 2_000_000)
        self.assertEqual(self.texts(".cycle .arrow-label"),
                         ["ended before", 'missed write (rw "x")'])
        self.assertEqual(len(self.all(".operation")), 2)
        self.assertEqual(self.texts(".fault-label"), ['"kill"'])
        self.click("Nearby")
        near = len(self.all(".operation"))
        self.assertEqual(len(self.all(".involved")), 2)
        self.press("-")
        self.assertGreater(len(self.all(".operation")), near)
        self.assertTrue(self.all(".operation.info"))

    def test_text_from_a_history_stays_text(self):
        events = [*transaction(MARKUP, [["w", MARKUP[:30], MARKUP[30:]]]),
                  {"process": "nemesis", "f": MARKUP[:50], MARKUP: 1},
                  *transaction(MARKUP, [["r", MARKUP[:30], None]])]
        self.open("check", self.history(events, "<b>&\x1b.jsonl"))
        self.assertEqual(self.all("img, main b"), [])
        self.assertIn("</script><img", self.texts(".callout")[0])
        self.assertIn("</script><img", ElementTree.parse(self.xml).find(".//failure").text)
        self.assertFalse(set("\x1b\x9b") & set(self.ran.stdout))

    def test_of_several_results_the_first_trouble_shows(self):
        good = self.history(transaction(0, [["w", 1, 1]]), "good")
        self.open("check", good, self.folder / "missing", good)
        self.assertIn("error", self.texts("h1")[0])
        self.click("good")
        self.assertEqual(len(self.all(".operation")), 1)
        suite = self.folder / "suite.toml"
        suite.write_text('[[run]]\nexplore = "1pc"\ncrashes = [0, 1]\nexpect = "holds"\n')
        self.open("suite", suite)
        self.assertEqual(self.texts("nav .verdict"), ["pass", "surprise"])
        self.assertIn("atomicity is violated", self.texts("h2")[0])


if __name__ == "__main__":
    unittest.main()
