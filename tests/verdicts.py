"""Builds one small program, runs it, and reads the kinds of finding from its output.

CC and CXX name the compilers (default: omnisan-cc and omnisan-c++ from PATH), FLAGS adds flags, and LAUNCHER is
a command to run each program under.
"""

import os
import re
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

TIME_LIMIT_SECONDS = 60
LLVM_SPELLINGS = r"data race|thread leak|signal handler spoils errno|signal-unsafe call|\d+ byte\(s\) leaked"
SUMMARY = re.compile(rf"^SUMMARY: \w+Sanitizer: ({LLVM_SPELLINGS}|[\w-]+)", re.MULTILINE)

Case = TypeVar("Case")


@dataclass(frozen=True)
class Outcome:
    output: str
    status: int | None = None  # None: it did not build or did not end, and the first line of `output` says which

    @property
    def kinds(self) -> set[str]:
        """LLVM's spellings map to ours, so that the same cases can score its sanitizers."""
        found = SUMMARY.findall(self.output) if self.status is not None else []
        return {"memory-leak" if kind.endswith("leaked") else kind.replace("handler ", "").replace(" ", "-")
                for kind in found}

    def __str__(self) -> str:
        if self.status is None:
            return self.output.splitlines()[0]
        return f"{', '.join(sorted(self.kinds)) or 'no finding'} (exit {self.status})"


def compiler_for(source: Path) -> list[str]:
    variable, default = ("CC", "omnisan-cc") if source.suffix == ".c" else ("CXX", "omnisan-c++")
    return shlex.split(os.environ.get(variable, default)) + shlex.split(os.environ.get("FLAGS", ""))


def run(command: Sequence[str], folder: Path) -> Outcome:
    # A file and not a pipe, which a child that outlives the program would hold open.
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                   start_new_session=True)
        try:
            status, heading = process.wait(TIME_LIMIT_SECONDS), ""
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            status, heading = None, f"did not end in {TIME_LIMIT_SECONDS} s\n"
        log.seek(0)
        return Outcome(heading + log.read(), status)


def build_steps(source: Path, flags: Sequence[str], library: Sequence[str], program: Path) -> list[list[str]]:
    common = ["-w", "-pthread", str(source)]
    checked = [*compiler_for(source), "-g", *common]
    if not library:
        return [[*checked, *flags, "-o", str(program)]]
    how, *library_flags = library
    plain = ["gcc" if source.suffix == ".c" else "g++", "-O2", *common]
    compiler = plain if how.startswith("prebuilt") else [*checked, flags[0]]
    form, name = (["-c"], "part.o") if how.endswith("-object") else (["-shared", "-fPIC"], "libpart.so")
    part = str(program.with_name(name))
    return [[*compiler, "-DLIBRARY", *library_flags, *form, "-o", part], [*checked, part, *flags, "-o", str(program)]]


def build_and_run(source: Path, flags: Sequence[str], library: Sequence[str] = (),
                  settings: Sequence[str] = ()) -> Outcome:
    """`flags` starts with the optimisation level. `library` and `settings` are as in the header of a case."""
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "program")
        for step in build_steps(source, flags, library, program):
            try:
                built = subprocess.run(step, capture_output=True, text=True, errors="replace")
            except OSError as error:
                return Outcome(f"did not build: {error}")
            if built.returncode:
                return Outcome(f"did not build: {built.stderr}")
        return run(["env", *settings, *shlex.split(os.environ.get("LAUNCHER", "")), str(program)], program.parent)


def count_failures(cases: Sequence[Case], fault_of: Callable[[Case], str | None]) -> int:
    """Judges the cases on all cores, and prints each fault and the totals."""
    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for fault in filter(None, pool.map(fault_of, cases)):
            print("FAIL", fault, flush=True)
            failures += 1
    print(f"{len(cases) - failures} passed, {failures} failed")
    return failures
