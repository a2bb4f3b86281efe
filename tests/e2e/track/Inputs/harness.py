"""What the tracker's tests share. Each has a tracker folder of its own, and finds omnisan and clang on PATH."""

import functools
import json
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

INPUTS = Path(__file__).resolve().parent
KIB, MIB = 1 << 10, 1 << 20
BUILT = tempfile.TemporaryDirectory()


@functools.cache
def build(name, source, *flags, compiler="clang"):
    output = Path(BUILT.name, name)
    subprocess.run([compiler, "-O2", "-g", "-pthread", "-fomit-frame-pointer", f"-I{INPUTS.parents[3]}/include",
                    INPUTS / source, *flags, "-o", output], check=True)
    return output


def subject():
    return build("subject", "subject.c")


def gallery():
    return build("gallery", "gallery.cpp", "-fno-optimize-sibling-calls", compiler="clang++")


def plugin(name, size):
    return build(f"lib{name}.so", "plugin.cpp", "-shared", "-fPIC", f"-DMAKER={name}", f"-DSIZE={size}",
                 compiler="clang++")


def category(report, name):
    (found,) = [each for each in report["categories"] if each["name"] == name]
    return found


def live(figures):
    return figures["live_count"], figures["live_bytes"]


def functions(site):
    return [frame["function"] for frame in site["frames"]]


def site_in(report, function):
    (found,) = [site for site in report["sites"] if function in functions(site)]
    return found


def unexplained_share(report):
    parts = report["parts"]
    return parts["unexplained"]["resident_bytes"] / sum(part["resident_bytes"] for part in parts.values())


class Tracked:
    """A program that prints a process id each time it stops."""

    def __init__(self, command, environment):
        self.process = subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env=os.environ | environment, process_group=0)
        self.pid = self.stopped = self.process.pid

    def wait_for_stop(self):
        return int(self.process.stdout.readline())

    def go_on(self, steps="\n"):
        """Sends a letter for each stop that the program is to leave. Returns the last id that it prints."""
        self.process.stdin.write(steps.encode())
        return [self.stopped, *(self.wait_for_stop() for _ in steps)][-1]

    def kill(self):
        if self.process.poll() is None:
            os.killpg(self.pid, signal.SIGKILL)
        with self.process:
            pass


class TrackerTest(unittest.TestCase):
    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = self.scratch / "track"
        os.environ["OMNISAN_TRACK_DIR"] = str(self.folder)

    def launch(self, *command, detail=False, **environment):
        tracked = Tracked(["omnisan", "mem", "run", *["--detail"] * detail, "--", *command], environment)
        self.addCleanup(tracked.kill)
        return tracked

    def start(self, *command, **options):
        tracked = self.launch(*command, **options)
        tracked.stopped = tracked.wait_for_stop()
        return tracked

    def mem(self, *arguments, status=0):
        """Returns what the command prints, or its message if it is to fail."""
        result = subprocess.run(["omnisan", "mem", *map(str, arguments)], stdin=subprocess.DEVNULL,
                                capture_output=True, text=True, errors="replace")
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout if status == 0 else result.stderr

    def report(self, pid, *arguments):
        return json.loads(self.mem(pid, *arguments, "--json", "--limit=0"))
