"""`omnisan mem` as a user meets it: its text, its baselines, its folder, and what it refuses."""

import json
import os
import pty
import random
import re
import resource
import shutil
import stat
import subprocess
import unittest

from harness import TrackerTest, build, category, functions, live, subject


class Reports(TrackerTest):
    def test_summary_and_detail(self):
        run = self.start(subject(), "sites", detail=True)
        text = self.mem(run.pid, "detail", "--scale=kb")
        self.assertIn(f"Process {run.pid}: {subject()} sites\nRunning for", text)
        self.assertRegex(text, r"Heap +[\d.]+ KiB +[\d.]+ KiB +97\.7 KiB live in 100 blocks")
        self.assertRegex(text, r"Unexplained .*% of resident")
        self.assertRegex(text, r"\(tag\) +97\.7 KiB +100 +4980\.5 KiB")
        self.assertRegex(text, r"1\. .*: 97\.7 KiB live in 100 blocks\n.*\n +#0 make_entry .*\.c:\d+ \(inlined\)")
        self.assertRegex(text, r"rw-p .* stacks +\[stack\]")
        self.assertNotIn("Call sites", self.mem(run.pid))

    def test_baselines_have_names(self):
        run = self.start(subject(), "sites", detail=True)
        self.mem(run.pid, "baseline", "early")
        run.go_on()
        self.mem(run.pid, "baseline")
        self.assertEqual(self.report(run.pid, "detail.diff")["sites"], [])
        (site,) = self.report(run.pid, "detail.diff", "early")["sites"]
        self.assertEqual((live(site["change"]), functions(site)[1]), ((2000, 2000000), "fill_cache"))
        run.kill()
        self.assertRegex(self.mem(run.pid, "summary.diff", "early"), r"2\.0 MiB +\+1\.9 MiB +2100 +\+2000")
        self.assertIn("has no baseline 'late'", self.mem(run.pid, "summary.diff", "late", status=1))
        self.assertIn("a baseline's name", self.mem(run.pid, "baseline", "../up", status=1))
        (self.folder / f"{run.pid}.early.baseline").write_text("omnisan-baseline 1\n1 2 x")
        self.assertIn("is damaged", self.mem(run.pid, "summary.diff", "early", status=1))

    def test_exec_starts_afresh(self):
        run = self.start("sh", "-c", f"echo $$; read line; exec {subject()} failures")
        self.mem(run.pid, "baseline")
        run.go_on()
        self.assertEqual(live(category(self.report(run.pid), "failures")), (1, 300))
        self.assertIn("an earlier program", self.mem(run.pid, "summary.diff", status=1))
        untracked = self.start("env", "-i", subject(), "failures")
        self.assertEqual(self.report(untracked.pid)["state"], "replaced")

    def test_children_are_listed(self):
        run = self.start("sh", "-c", f"/bin/true; {subject()} failures; exit")
        states = {each["command"]: each["state"] for each in json.loads(self.mem("list", "--json"))["processes"]}
        self.assertEqual((states["/bin/true"], states[f"{subject()} failures"]), ("exited", "running"))
        self.assertRegex(self.mem("list"), rf"{run.stopped} +running +summary +300 B")

    def test_a_library_that_has_changed_gives_no_wrong_names(self):
        program = shutil.copy(subject(), self.scratch)
        run = self.start(program, "sites", detail=True)
        run.kill()
        shutil.copy("/bin/sh", program)
        report = self.report(run.pid, "detail")
        self.assertIn("has changed since", report["notes"][0])
        self.assertEqual(functions(report["sites"][0])[0], "")

    def test_top_refreshes_and_gives_the_terminal_back(self):
        def read_until(pattern):
            seen = ""
            while not re.search(pattern, seen):
                seen += os.read(keyboard, 65536).decode()

        run = self.start(subject(), "sites", detail=True)
        self.assertEqual(self.mem(run.pid, "top", "--refreshes=2", "--interval=0.01").count("Unexplained"), 2)
        keyboard, terminal = pty.openpty()
        with subprocess.Popen(["omnisan", "mem", str(run.pid), "top", "--interval=0.05"], stdin=terminal,
                              stdout=terminal) as top:
            os.close(terminal)
            read_until(r"97\.7 KiB +100 +100 +make_entry < fill_cache")
            run.go_on()
            read_until(r"2\.0 MiB +2100 +2100 +make_entry < fill_cache")
            os.write(keyboard, b"s")
            read_until(r"700 +scratch")
            os.write(keyboard, b"q")
            read_until(r"\x1b\[\?1049l")
        self.assertEqual(top.returncode, 0)


class Folder(TrackerTest):
    def test_only_the_user_can_read_it(self):
        run = self.start(subject(), "failures")
        self.assertEqual(stat.S_IMODE(self.folder.stat().st_mode), 0o700)
        self.assertEqual(stat.S_IMODE((self.folder / f"{run.pid}.track").stat().st_mode), 0o600)
        self.folder.chmod(0o755)
        self.assertIn("is open to other users", self.mem("run", "--", "true", status=1))
        self.assertIn("is open to other users", self.mem(run.pid, status=1))

    def test_many_that_exit_do_not_push_out_one_that_was_killed(self):
        killed = self.start(subject(), "failures")
        killed.kill()
        exited = self.start(subject(), "failures")
        self.mem(exited.pid, "baseline")
        exited.process.communicate()
        self.mem("run", "--", "sh", "-c", "for _ in $(seq 60); do /bin/true; done")
        states = [each["state"] for each in json.loads(self.mem("list", "--json"))["processes"]]
        self.assertEqual(sorted(states), ["exited"] * 16 + ["killed"])
        self.assertEqual(len(list(self.folder.iterdir())), 17)

    def test_a_program_runs_on_where_it_cannot_be_tracked(self):
        result = subprocess.run(["omnisan", "mem", "run", "--", subject(), "forks"], input=b"..", capture_output=True,
                                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
        self.assertEqual(result.returncode, 0)
        self.assertIn(b"memory is not tracked: the limit on file sizes", result.stderr)

    def test_files_of_version_1_open(self):
        run = self.start(subject(), "sites", detail=True)
        self.mem(run.pid, "baseline")
        run.go_on()
        run.kill()
        expected = self.report(run.pid, "detail.diff")
        with open(self.folder / f"{run.pid}.track", "r+b") as file:
            os.pwrite(file.fileno(), bytes([1]), 8)
        # Version 1 lacks the last figure of the total, of each category and of each call site.
        (baseline,) = self.folder.glob(f"{run.pid}.default.*")
        rows = [line.split() for line in baseline.read_text().splitlines()[1:]]
        lines = [" ".join(row[:-1] if len(row) > 9 else row) for row in rows]
        baseline.write_text("\n".join(["omnisan-baseline 1", *lines]))
        self.assertEqual(self.report(run.pid, "detail.diff"), expected)

    def test_damage_gets_a_message(self):
        run = self.start(subject(), "sites", detail=True)
        run.kill()
        with open(self.folder / f"{run.pid}.track", "r+b", buffering=0) as file:
            def with_bytes(offset, replacement, *arguments):
                original = os.pread(file.fileno(), len(replacement), offset)
                os.pwrite(file.fileno(), replacement, offset)
                result = subprocess.run(["omnisan", "mem", str(run.pid), *arguments], capture_output=True)
                os.pwrite(file.fileno(), original, offset)
                self.assertIn(result.returncode, [0, 1], (offset, replacement))
                return result.stderr.decode(errors="replace")

            self.assertIn("is not a tracker file", with_bytes(0, b"x"))
            self.assertIn("has format version 77", with_bytes(8, bytes([77])))
            self.assertIn("is damaged", with_bytes(4096, b"\xff" * 4))

            # The start of each table, where its size and its first items are.
            starts, at = [], 0
            while at < os.fstat(file.fileno()).st_size and len(starts) < 8:
                try:
                    starts.append(os.lseek(file.fileno(), at, os.SEEK_DATA))
                except OSError:
                    break
                at = os.lseek(file.fileno(), starts[-1], os.SEEK_HOLE)
            chance = random.Random(8)
            messages = [with_bytes(chance.choice(starts) + chance.randrange(200), chance.randbytes(4), "detail")
                        for _ in range(40)]
            self.assertTrue(any("is damaged" in message for message in messages))

            file.truncate(5000)
        self.assertIn("is damaged", self.mem(run.pid, status=1))
        self.assertIn("No process is tracked", self.mem("list"))


class Refusals(TrackerTest):
    def test_programs_that_cannot_be_tracked(self):
        static = build("static", "subject.c", "-static", "-w", "-Wl,--no-warnings")
        self.assertIn("linked statically", self.mem("run", "--", static, status=1))
        self.assertIn("not on PATH", self.mem("run", "--", "no-such-program", status=1))
        self.mem("run", "sh", "-c", "exit 7", status=7)

    @unittest.skipUnless(os.getuid() == 0, "only root can give a file to another user")
    def test_a_setuid_program(self):
        program = shutil.copy("/bin/true", self.scratch)
        os.chown(program, 65534, -1)
        os.chmod(program, 0o4755)
        self.assertIn("setuid", self.mem("run", "--", program, status=1))

    def test_questions_without_an_answer(self):
        run = self.start(subject(), "failures")
        self.assertIn("tracked in summary mode", self.mem(run.pid, "detail", status=1))
        self.assertIn("is not tracked", self.mem(os.getpid(), status=1))
        self.assertIn("cannot write", self.mem(run.pid, "--pprof", self.scratch, status=1))
        for arguments in [[], [run.pid, "frobnicate"], [run.pid, "--scale=furlong"], ["nobody"], ["run"]]:
            self.mem(*arguments, status=2)


if __name__ == "__main__":
    unittest.main()
