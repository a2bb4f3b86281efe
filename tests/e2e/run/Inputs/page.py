"""Uses the pages that page.test has written into the working folder."""

import json
import unittest
from pathlib import Path

from browser import WIDTHS, BrowserTest, Keys

FINDINGS = json.loads(Path("out.json").read_text())["findings"]
ODD_FILE = '/no where/<script>alert(1)</script>"{{report}}\033[31m\ufffd.c'


def first(kind):
    return next(finding for finding in FINDINGS if finding["kind"] == kind)


def anchor_of(finding):
    return "#" + finding["fingerprints"]["v2"] + ("-suppressed" if finding["state"] == "suppressed" else "")


class Page(BrowserTest):
    def screen(self):
        return self.evaluate("""[location.hash, ...['list', 'detail'].map((id) => byId(id).textContent),
                                 ...['search', 'kind', 'state'].map((id) => byId(id).value)]""")

    def assert_address_names_screen(self):
        screen = self.screen()
        self.open("out.html", screen[0])
        self.assertEqual(self.screen(), screen)

    def assert_shows(self, finding):
        self.assertEqual(self.text("main > h2"), finding["kind"])
        self.assertRegex(self.text("main > h2 + p"), f"^{finding['state']}, .*:{finding['fingerprints']['v2']}$")
        self.assertEqual(self.evaluate("location.hash").split("?")[0], anchor_of(finding))

    def visit(self, finding):
        self.click(f"nav section a[href^='{anchor_of(finding)}']")

    def test_overview(self):
        self.open("out.html")
        self.assertEqual(self.text("main h2"), "6 new findings")
        self.assertEqual(self.texts("tr:first-child td"), ["New", "Known", "Suppressed"])
        self.assertEqual(self.texts("tr:nth-child(2) td"), ["1", "0", "1"])
        self.assertEqual(self.texts("tr:last-child td"), ["6", "1", "1"])
        self.click("tr:last-child td a")
        self.assertEqual(len(self.texts("nav a")), 6)
        self.assert_address_names_screen()

    def test_three_ways_to_have_no_finding(self):
        for page, words in [("clean", "No findings"), ("idle", "Nothing was checked"), ("lost", "Findings were lost")]:
            self.open(f"{page}.html")
            self.assertEqual(self.text("main h2"), words)
        self.assertIn("cut.jsonl:1", self.text("#notices"))

    def test_each_link_opens_its_finding(self):
        self.open("out.html")
        for finding in FINDINGS:
            self.visit(finding)
            self.assert_shows(finding)
            self.assert_address_names_screen()

    def test_filters_and_history(self):
        race, unset = first("data-race"), first("use-of-uninitialized-value")
        self.open("out.html", anchor_of(race))
        self.fill("#search", "CARRY ?&=#")
        self.assert_address_names_screen()
        self.fill("#search", "CARRY")
        self.assert_shows(race)
        self.assertIn("The filters hide the open finding", self.text("nav .notice"))
        self.assertEqual(self.texts("nav h2"), ["use-of-uninitialized-value (1)"])
        filtered = self.screen()
        self.visit(unset)
        self.choose("#state", "Known")
        self.assert_shows(unset)
        self.driver.back()
        self.wait_until(lambda: self.screen() == filtered)
        self.driver.forward()
        self.settle()
        self.assert_shows(unset)
        self.assert_address_names_screen()
        self.click("nav .notice a")
        self.assert_shows(unset)
        self.assertEqual(len(self.texts("nav a")), len(FINDINGS))

    def test_other_fingerprints(self):
        self.open("out.html", "#0123456789abcdef")
        self.assertEqual(self.text("main"), "This report has no finding with the fingerprint 0123456789abcdef.")
        freed = first("heap-use-after-free")
        self.open("out.html", "#" + freed["fingerprints"]["v1"])
        self.assert_shows(freed)
        self.open("out.html", "#" + first("memory-leak")["fingerprints"]["v1"])
        self.assertRegex(self.text("main .notice"), "^2 findings")
        self.click("main a")
        self.assert_shows(first("memory-leak"))

    def test_filter_takes_what_the_page_shows(self):
        self.open("out.html", anchor_of(first("heap-use-after-free")))
        place, fingerprint = self.text("nav [aria-current] strong"), self.text("main > h2 + p code")
        for words, count in {place: 1, place[:-1]: 0, fingerprint: 1, "serve_request(std::string const&)": 1}.items():
            self.fill("#search", words)
            self.assertEqual(len(self.texts("nav section a")), count, words)
        self.assertIn("from serve_request(std::string const&)", self.text("nav section a"))

    def test_arrows_and_scrolling(self):
        self.open("out.html")
        self.resize(960, 300)
        for key, index in [(Keys.DOWN, 0), (Keys.DOWN, 1), (Keys.DOWN, 2), (Keys.UP, 1), (Keys.UP, 0), (Keys.UP, 0)]:
            self.press(key)
            self.assert_shows(FINDINGS[index])
        self.assertGreater(self.evaluate("(byId('detail').scrollTop = 99, byId('detail').scrollTop)"), 0)
        self.press(Keys.DOWN)
        self.assertEqual(self.evaluate("byId('detail').scrollTop"), 0)

    def test_evidence(self):
        self.open("out.html", anchor_of(first("data-race")))
        self.assertEqual(self.texts(".sides h3"),
                         ["Thread T1 writes, holding 1 lock", "Thread T0 reads, holding 0 locks"])
        self.assertRegex("|".join(self.texts(".sides .here")), r"balance = 1.*pthread_mutex_lock.*sink = balance")
        self.visit(first("use-of-uninitialized-value"))
        self.assertRegex("|".join(self.texts(".steps .here")), r"malloc.*\|.*\*to = \*from.*\|.*if ")
        self.visit(first("double-free"))
        self.assertIn(f"odd_names {ODD_FILE}:1", self.texts(".frames li"))
        self.assertEqual(self.evaluate("document.scripts.length"), 2)

    def test_widths(self):
        for width in WIDTHS:
            for name, fragment in {"overview": "", "race": anchor_of(first("data-race"))}.items():
                self.open("out.html", fragment, width, dark=width == 960)
                self.assert_fits_the_window()
                self.assertLessEqual(*self.evaluate("[byId('detail').scrollWidth, byId('detail').clientWidth]"))
                self.screenshot(f"findings-{name}-{width}")


unittest.main()
