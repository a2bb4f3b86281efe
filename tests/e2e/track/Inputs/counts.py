"""The figures are exact for a program whose allocations are known."""

import signal
import subprocess
import unittest
from pathlib import Path

from harness import KIB, MIB, TrackerTest, build, category, functions, live, plugin, site_in, subject, unexplained_share

SIZES = [1 + 7 * index % 2000 for index in range(3000)]


class Summary(TrackerTest):
    detail = False
    environment = {}
    program = staticmethod(subject)

    def scenario(self, *arguments):
        return self.start(self.program(), *arguments, detail=self.detail, **self.environment)

    def test_threads_allocate_and_free_each_others_blocks(self):
        run = self.scenario("threads")
        self.assertEqual(run.stopped, run.pid)
        workers = category(self.report(run.pid), "workers")
        self.assertEqual(live(workers), (16 * 3000, 16 * sum(SIZES)))
        self.assertEqual((workers["total_count"], workers["total_bytes"]), (16 * 3600, 16 * (sum(SIZES) + 6000)))
        run.go_on()
        workers = category(self.report(run.pid), "workers")
        self.assertEqual(live(workers), (16 * 1500, 16 * sum(SIZES[1::2])))
        self.assertAlmostEqual(workers["peak_bytes"], 16 * sum(SIZES), delta=64 * 32 * KIB)

    def test_a_child_starts_with_its_parents_blocks_and_goes_its_own_way(self):
        run = self.scenario("forks")
        child = self.report(run.stopped)
        self.assertEqual(live(category(child, "family")), (61, 60 * 100 + 5000))
        self.assertEqual(child["threads"], 1)
        for churn in [each for each in child["categories"] if each["name"] == "churn"]:
            self.assertIn(live(churn), [(count, 1000 * count) for count in range(4)])
        self.assertEqual(run.go_on(), run.pid)
        parent = self.report(run.pid)
        self.assertEqual(live(category(parent, "family")), (100, 100 * 100))
        self.assertEqual(live(category(parent, "churn")), (0, 0))

    def test_unloaded_libraries_keep_their_blocks(self):
        first, second = plugin("alpha", 100), plugin("omega", 70)
        run = self.scenario("plugins", first, second, first)
        report = self.report(run.pid, "detail" if self.detail else "summary")
        self.assertEqual(live(category(report, "libalpha.so")), (20, 2000))
        self.assertEqual(live(category(report, "libomega.so")), (10, 700))
        self.assertEqual(live(category(report, "passing")), (0, 0))
        for name, size in [("alpha()", 2000), ("omega()", 700)] * self.detail:
            self.assertEqual(sum(site["live_bytes"] for site in report["sites"] if name in functions(site)), size)

    def test_a_failed_allocation_changes_nothing(self):
        run = self.scenario("failures")
        figures = category(self.report(run.pid), "failures")
        self.assertEqual((*live(figures), figures["total_count"], figures["peak_bytes"]), (1, 300, 1, 300))
        run.go_on()
        self.assertEqual(live(category(self.report(run.pid), "failures")), (0, 0))

    def test_mappings_split_and_move(self):
        def mapped(name):
            figures = category(self.report(run.pid), name)
            return figures["mapped_count"], figures["mapped_bytes"] / MIB, figures["mapped_resident_bytes"] / MIB

        run = self.scenario("mappings")
        self.assertEqual(mapped("touched"), (1, 64, 16))
        self.assertEqual(mapped("only read"), (1, 8, 0))
        run.go_on()
        self.assertEqual(mapped("touched"), (2, 62, 14))
        run.go_on()
        self.assertEqual(mapped("touched"), (2, 90, 14))

    def test_the_parts_add_up_to_the_resident_size(self):
        run = self.scenario("stacks")
        report = self.report(run.pid)
        resident = {name: part["resident_bytes"] for name, part in report["parts"].items()}
        rollup = Path(f"/proc/{run.pid}/smaps_rollup").read_text().split()
        self.assertAlmostEqual(sum(resident.values()), int(rollup[rollup.index("Rss:") + 1]) * KIB, delta=256 * KIB)
        self.assertEqual(report["threads"], 17)
        self.assertGreaterEqual(resident["stacks"], 16 * MIB)
        self.assertGreaterEqual(resident["heap"], 8 * MIB)
        self.assertGreaterEqual(resident["modules"], 4 * MIB)
        self.assertLess(unexplained_share(report), 0.01)
        run.go_on()
        self.assertEqual(self.report(run.pid)["threads"], 1)

    def test_pools_are_counted_apart_from_the_heap(self):
        run = self.scenario("pools")
        report = self.report(run.pid)
        self.assertEqual(live(category(report, "chunks")), (1, 10000))
        self.assertEqual(live(category(report, "nodes")), (99, 9900))
        self.assertEqual(report["total"]["live_bytes"],
                         sum(each["live_bytes"] for each in report["categories"] if each["kind"] != "pool"))
        run.go_on()
        self.assertEqual(live(category(self.report(run.pid), "nodes")), (50, 5000))

    def test_the_tracker_does_not_grow_with_run_time(self):
        def tracker_bytes_after(rounds):
            for _ in range(rounds):
                run.go_on()
            return self.report(run.pid)["parts"]["tracker"]["resident_bytes"]

        run = self.scenario("steady")
        self.assertAlmostEqual(tracker_bytes_after(1), tracker_bytes_after(8), delta=128 * KIB)

    def test_a_process_that_hangs_or_is_killed_can_be_read(self):
        run = self.scenario("threads")
        run.process.send_signal(signal.SIGSTOP)
        self.assertEqual(self.report(run.pid)["state"], "running")
        run.kill()
        report = self.report(run.pid)
        self.assertEqual((report["state"], report["parts"]), ("killed", None))
        self.assertEqual(live(category(report, "workers")), (16 * 3000, 16 * sum(SIZES)))


class Detail(Summary):
    detail = True

    def test_call_sites_know_their_peak_and_their_short_lived_blocks(self):
        def figures(order, function):
            site = self.report(run.pid, "detail", f"--sort={order}")["sites"][0]
            self.assertIn(function, functions(site))
            return [site[key] for key in ["live_bytes", "peak_bytes", "total_count", "short_lived_count"]]

        run = self.scenario("sites")
        run.go_on()
        self.assertEqual(figures("held", "fill_cache"), [2100 * 1000, 100 * 1000, 2100, 0])
        self.assertEqual(figures("peak", "burst"), [0, 50 * 100000, 50, 1])
        self.assertEqual(figures("short-lived", "scratch"), [0, 0, 700, 700])
        report = self.report(run.pid, "detail", "--sort=total")
        self.assertEqual(sum(site["peak_bytes"] for site in report["sites"]), report["total"]["peak_bytes"])
        frames = site_in(report, "fill_cache")["frames"][:4]
        self.assertEqual([(frame["function"], frame["inlined"]) for frame in frames],
                         [("make_entry", True), ("fill_cache", False), ("sites", False), ("main", False)])
        source = Path(frames[1]["file"]).read_text().splitlines()
        self.assertIn("make_entry(1000)", source[frames[1]["line"] - 1])

    def test_stacks_pass_signals_and_realigned_frames_and_end_with_a_fiber(self):
        for program in [self.program(), build("by_gcc", "subject.c", "-no-pie", "-fno-pie", compiler="gcc")]:
            report = self.report(self.start(program, "odd_frames", detail=True).pid, "detail")
            self.assertIn("main", functions(site_in(report, "on_signal")))
            self.assertIn("main", functions(site_in(report, "realigned")))
            self.assertEqual(live(site_in(report, "realigned")), (3, 3 * 3333))
            self.assertEqual(live(site_in(report, "in_fiber")), (1, 2222))

    def test_the_map_names_the_site_of_a_mapping(self):
        report = self.report(self.scenario("mappings").pid, "detail")
        site = report["sites"][0]
        self.assertEqual(functions(site)[:2], ["reserve", "mappings"])
        (area,) = [area for area in report["map"] if area["site"] == site["id"]]
        self.assertEqual((area["reserved_bytes"], area["resident_bytes"]), (64 * MIB, 16 * MIB))


class Jemalloc(Summary):
    """Its blocks are as small as 8 bytes, it has its own operator new, and it maps memory through mmap."""

    environment = {"LD_PRELOAD": "libjemalloc.so.2"}

    def test_the_allocator_is_named(self):
        self.assertIn("libjemalloc.so.2", self.report(self.scenario("pools").pid)["notes"][0])


class Programs(TrackerTest):
    def test_a_cxx_program_keeps_its_operators(self):
        program = build("with_cxx", "subject.c", "-Wl,--no-as-needed", "-lstdc++")
        run = self.start(program, "plugins", plugin("alpha", 100))
        self.assertEqual(live(category(self.report(run.pid), "libalpha.so")), (10, 1000))

    def test_a_program_keeps_the_few_operators_that_it_has_replaced(self):
        self.mem("run", "--", build("own_operators", "own_operators.cpp", compiler="clang++"))

    def test_tags_work_in_a_position_dependent_program(self):
        run = self.start(build("by_gcc", "subject.c", "-no-pie", "-fno-pie", compiler="gcc"), "failures")
        self.assertEqual(live(category(self.report(run.pid), "failures")), (1, 300))

    def test_tags_and_pools_need_no_tracker(self):
        for scenario in ["sites", "pools"]:
            subprocess.run([subject(), scenario], input=b"..", stdout=subprocess.DEVNULL, check=True)
        self.assertFalse(self.folder.exists())

    def test_an_allocator_in_the_executable_is_seen_by_its_mappings(self):
        program = build("own_malloc", "subject.c", Path(__file__).with_name("own_malloc.c"), "-fno-builtin")
        report = self.report(self.start(program, "sites").pid)
        self.assertIn("its own malloc", report["notes"][0])
        self.assertEqual(report["total"]["live_count"], 0)
        self.assertEqual(category(report, "<b>sites</script>")["mapped_resident_bytes"], 100 * 4096)


if __name__ == "__main__":
    unittest.main()
