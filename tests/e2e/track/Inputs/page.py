"""The page of `omnisan mem --html`, in Chromium."""

import re
import time
import unittest

from browser import WIDTHS, BrowserTest, Keys
from harness import MIB, TrackerTest, functions, gallery, subject

RESIZE_IMAGES = "std::vector<Image>::resize(unsigned long)"
RESIZE_IDS = "std::vector<int>::resize(unsigned long)"
# The corners of a line, as seconds and MiB by the labels of the axes.
CORNERS = r"""((line) => {
  const scale = (axis, side) => {
    const ticks = [...document.querySelectorAll(`${axis} .tick`)].slice(0, 2);
    return d3.scaleLinear(ticks.map((tick) => tick.transform.baseVal[0].matrix[side]),
                          ticks.map((tick) => parseFloat(tick.textContent)));
  };
  const [x, y] = [scale("#time-axis", "e"), scale("#size-axis", "f")];
  return [...line.getAttribute("d").matchAll(/([\d.]+),([\d.]+)/g)].map(([, a, b]) => [x(+a), y(+b)]);
})(document.querySelector(arguments[0]))"""


def frame(name):
    return f'#flame [data-name="{name}"]'


class Page(BrowserTest, TrackerTest):
    def gallery(self, steps="", detail=True):
        run = self.start(gallery(), detail=detail)
        run.go_on(steps)
        return run

    def visit(self, run, action="detail", **options):
        self.mem(run.pid, action, "--html", self.scratch / "page.html")
        self.open(self.scratch / "page.html", **options)

    def titles(self, selector="#flame div"):
        return self.evaluate("[...document.querySelectorAll(arguments[0])].map((node) => node.title)", selector)

    def names(self):
        return self.evaluate("[...document.querySelectorAll('#flame div')].map((node) => node.dataset.name)")

    def focused(self):
        return self.evaluate("document.activeElement.dataset.name")

    def drawn_mib(self, series, seconds):
        return [mib for at, mib in self.evaluate(CORNERS, f".series.{series}") if at <= seconds][-1]

    def test_the_chart_follows_a_schedule(self):
        # The process's own clock dates the middle of each step, so a slow machine changes nothing.
        run = self.gallery(detail=False)
        schedule = []
        for steps, mib in [("", 0), ("h", 100), ("r", 0), ("grg", 41), ("rhr", 0)]:
            run.go_on(steps)
            time.sleep(0.1)
            schedule.append((self.report(run.pid)["milliseconds"] / 1000, mib))
            time.sleep(0.1)
        for state in ["Running", "Exited"]:
            self.visit(run, "summary")
            self.assertIn(state, self.text("#state"))
            self.screenshot(f"chart-{state}")
            for seconds, mib in schedule:
                self.assertAlmostEqual(self.drawn_mib("live_bytes", seconds), mib, delta=1, msg=seconds)
                self.assertAlmostEqual(self.drawn_mib("resident_bytes", seconds), mib + 10, delta=11, msg=seconds)
            last_peak = max(mib for at, mib in self.evaluate(CORNERS, ".series.live_bytes") if at > schedule[3][0])
            self.assertAlmostEqual(last_peak, 100, delta=1)
            run.process.communicate(b"q" if state == "Running" else None)

        self.find("#timeline").send_keys(Keys.HOME)
        self.assertEqual(self.text("#moment"), "At 0 s.")
        for _ in range(20):
            if "100.1 MiB" not in self.text("#live_bytes"):
                self.press(Keys.RIGHT)
        self.assertIn("100.1 MiB", self.text("#live_bytes"))

    def test_each_frame_has_the_figure_and_the_lines_of_detail(self):
        run = self.gallery("f")
        self.visit(run)
        sites = self.report(run.pid, "detail")["sites"]
        titles = [title for title in self.titles() if "\n" in title]
        self.assertGreater(len(titles), 10)
        for function in {re.match(r".*?%\) (.*?)( \(inlined\))?\n", title)[1] for title in titles}:
            own = [title for title in titles if re.match(rf".*?%\) {re.escape(function)}( \(inlined\))?\n", title)]
            shares = sum(float(re.search(r"\((.*?)%\)", title)[1]) for title in own)
            held = sum(site["held_bytes"] * functions(site).count(function) for site in sites)
            self.assertAlmostEqual(shares, 100 * held / sum(site["held_bytes"] for site in sites), delta=0.3,
                                   msg=function)
        for name, size in [(RESIZE_IMAGES, 40), (RESIZE_IDS, 1), ("load(int)", 2), ("load(char const*)", 3)]:
            self.assertRegex(self.titles(frame(name))[0], rf"(?s)^{size}\.0 MiB .*:\d+$")
        self.assertRegex(self.titles(frame("fill()"))[0], r"gallery.cpp:29: 40\.0 MiB.*\n.*gallery.cpp:31: 3\.0 MiB")
        self.click("#by-line")
        self.assertEqual(self.texts(frame("fill()")), [f"fill() gallery.cpp:{line}" for line in [29, 31, 30, 28]])

    def test_zoom_search_and_keys(self):
        self.visit(self.gallery("f"))
        self.fill("#search", "LOAD(")
        self.assertEqual(self.text("#found"), "Found: 5.0 MiB (10.9%)")
        self.click(frame("load(int)"))
        self.fill("#search", "load")
        self.assertEqual(self.text("#found"), "Found: 5.0 MiB (10.9%), and within the zoomed frame 2.0 MiB (4.3%)")
        self.resize(960)
        self.assertNotIn(RESIZE_IMAGES, self.names())
        self.click("#reset")
        self.fill("#search", "gallery.cpp:28")
        self.assertEqual(self.text("#found"), "Found: 1.0 MiB (2.2%)")

        self.press(Keys.TAB)
        self.assertEqual(self.focused(), "all")
        self.press(*[Keys.DOWN] * (self.names().index(RESIZE_IMAGES)), Keys.RIGHT)
        self.assertEqual(self.focused(), "load(char const*)")
        self.assertRegex(self.text("#frame"), r"^3\.0 MiB")
        self.press(Keys.ENTER, Keys.UP)
        self.assertEqual((self.focused(), RESIZE_IMAGES in self.names()), ("fill()", False))
        self.press(Keys.ESCAPE)
        self.assertIn(RESIZE_IMAGES, self.names())

    def test_a_diff_shows_both_sides(self):
        run = self.gallery("f")
        self.mem(run.pid, "baseline")
        self.visit(run, "detail.diff")
        self.assertEqual(self.text("#sum"), "No call site has grown or shrunk since the baseline.")
        self.assertEqual(self.names(), [])
        run.go_on("d")
        self.visit(run, "detail.diff")
        self.assertEqual(self.text("#sum"), "-40.0 MiB since the baseline. Nothing grew.")
        run.go_on("g")
        self.visit(run, "detail.diff")
        self.assertEqual(self.text("#sum"), "+1.0 MiB net (+41.0 MiB and -40.0 MiB) since the baseline.")
        self.assertRegex(self.titles(frame(RESIZE_IMAGES))[0], r"^-40\.0 MiB")
        self.assertRegex(self.titles(frame("hold(unsigned long)"))[0], r"^\+41\.0 MiB")
        self.assertNotIn("load(int)", self.names())

        backgrounds = set()
        for width in WIDTHS:
            self.visit(run, "detail.diff", width=width, dark=width == 960)
            self.assert_fits_the_window()
            self.assertGreater(self.find("#categories td").size["width"], 90)
            backgrounds.add(self.find("body").value_of_css_property("background-color"))
            self.resize(width, 1400)
            self.screenshot(f"memory-{width}")
        self.assertEqual(len(backgrounds), 2)

    def test_a_reservation_is_not_held_after_a_kill(self):
        run = self.gallery("gvo")
        run.kill()
        self.visit(run)
        self.assertEqual(self.text("#sum"), "49.1 MiB in all.")
        self.assertEqual(self.texts(".series.mapped_bytes"), [])
        self.click("#mapped_bytes input")
        self.assertRegex(self.texts("#size-axis .tick")[-1], r"^[67]\d GiB$")
        self.assertEqual(self.report(run.pid)["total"]["mapped_bytes"], 65536 * MIB)

    def test_names_stay_text(self):
        self.visit(self.start(subject(), "sites", detail=True))
        self.assertIn("<b>sites</script> (tag)", self.texts("#categories td"))
        self.assertIn("<b>sites</script> (tag)", self.names())
        self.assertEqual((self.texts("b"), self.evaluate("performance.getEntriesByType('resource')")), ([], []))


if __name__ == "__main__":
    unittest.main()
