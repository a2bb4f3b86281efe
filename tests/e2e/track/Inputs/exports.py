"""Real readers of the exports: pprof for the profile, and Chromium for the page."""

import html
import json
import os
import re
import subprocess
import unittest

from harness import INPUTS, TrackerTest, subject


class Exports(TrackerTest):
    def second_round(self, detail=True):
        run = self.start(subject(), "sites", detail=detail)
        self.mem(run.pid, "baseline")
        run.go_on()
        return run.pid


class Pprof(Exports):
    def read(self, pid, action, index):
        """Returns the total, and the cumulative figure of each function."""
        profile = self.scratch / "profile.pb.gz"
        self.mem(pid, action, "--pprof", profile)
        text = subprocess.run(["go", "tool", "pprof", "-top", "-nodefraction=0", f"-sample_index={index}",
                               *["-unit=B"] * index.endswith("space"), profile], check=True, capture_output=True,
                              text=True, env=os.environ | {"HOME": str(self.scratch)}).stdout
        rows = re.findall(r"^ *\d+B? +\S+% +\S+% +(\d+)B? +\S+% +(.*)$", text, re.MULTILINE)
        return int(re.search(r"of (\d+)B? total", text)[1]), {name: int(value) for value, name in rows}

    def test_totals_and_stacks(self):
        pid = self.second_round()
        total = self.report(pid)["total"]
        for index, key in [("inuse_space", "live_bytes"), ("inuse_objects", "live_count"),
                           ("alloc_space", "total_bytes"), ("alloc_objects", "total_count"),
                           ("peak_space", "peak_bytes")]:
            self.assertEqual(self.read(pid, "detail", index)[0], total[key], index)
        by_function = self.read(pid, "detail", "alloc_space")[1]
        self.assertEqual([by_function[name] for name in ["make_entry (inline)", "fill_cache", "burst", "main"]],
                         [2100000, 2100000, 5000000, 7107700])
        self.assertEqual(self.read(pid, "detail.diff", "inuse_space")[0], 2000000)

    def test_summary_mode_has_categories_for_stacks(self):
        self.assertEqual(self.read(self.second_round(detail=False), "summary", "inuse_space")[0], 2100000)


class Page(Exports):
    def visit(self, pid, action):
        """Has visitor.js use the page, and returns what it saw."""
        page = self.scratch / "page.html"
        self.mem(pid, action, "--html", page)
        visitor = f"<script>{(INPUTS / 'visitor.js').read_text()}</script>"
        page.write_text(page.read_text().replace("<body>", "<body>" + visitor, 1))
        dom = subprocess.run(["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                              "--disable-background-networking", "--disable-component-update", "--disable-sync",
                              *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={self.scratch}/profile",
                              "--window-size=1280,1000", "--virtual-time-budget=5000", "--dump-dom", page.as_uri()],
                             check=True, capture_output=True, text=True).stdout
        return json.loads(html.unescape(re.search(r'<output id="seen">([^<]*)</output>', dom)[1]))

    def test_it_draws_and_responds(self):
        seen = self.visit(self.second_round(), "detail.diff")
        self.assertEqual((seen["errors"], seen["loaded"], seen["bold"]), ([], 0, 0))
        self.assertIn("Live on the heap: 2.0 MiB", seen["legend"])
        self.assertEqual([length > 0 for length in seen["series"]], [True] * 3)
        self.assertIn("<b>sites</script> (tag)2.0 MiB (+1.9 MiB)2,100 (+2,000)", seen["categories"])
        self.assertRegex(seen["growth"]["fill_cache"], r"^1\.9 MiB \(100\.0%\) fill_cache, .*subject\.c$")
        self.assertNotIn("burst", seen["growth"])
        self.assertRegex(seen["total"]["burst"], r"^4\.8 MiB \(70\.3%\)")
        self.assertEqual(seen["found"], "Found: 2.0 MiB (29.5%)")
        self.assertIn("burst", seen["zoomed"])
        self.assertNotIn("fill_cache", seen["zoomed"])
        self.assertIn("fill_cache", seen["unzoomed"])


if __name__ == "__main__":
    unittest.main()
