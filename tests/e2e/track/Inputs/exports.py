"""The profile, as pprof itself reads it."""

import os
import re
import subprocess
import unittest

from harness import TrackerTest, subject


class Pprof(TrackerTest):
    def second_round(self, detail=True):
        run = self.start(subject(), "sites", detail=detail)
        self.mem(run.pid, "baseline")
        run.go_on()
        return run.pid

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


if __name__ == "__main__":
    unittest.main()
