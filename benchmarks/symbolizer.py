#!/usr/bin/env python3
"""Compares `omnisan symbolize` with llvm-symbolizer and addr2line, on addresses sampled from each binary's code.

Prints a Markdown table of how often the answers agree with llvm-symbolizer's, and one of CPU times. The status is 1
if file, line, column and inlined frames agree for less than --least-agreement percent of some binary's addresses.
"""

import argparse
import os
import random
import re
import resource
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

Answer = list[tuple[str, str]]  # a function and its place for each frame, innermost first


def sample_addresses(binary: str, count: int) -> list[str]:
    """Addresses spread evenly at random over .text, the same ones on every run."""
    sections = subprocess.run(["readelf", "-SW", binary], capture_output=True, text=True, check=True).stdout
    text = re.search(r"\.text\s+\w+\s+(\w+) \w+ (\w+)", sections)
    if text is None:
        sys.exit(f"{binary} has no .text section")
    start, size = int(text[1], 16), int(text[2], 16)
    return [hex(address) for address in random.Random(1).sample(range(start, start + size), min(count, size))]


def ask(command: list[str], addresses: list[str]) -> tuple[str, float]:
    """The command's output and its CPU time in milliseconds. It may not turn to the network for debug files."""
    environment = {name: value for name, value in os.environ.items() if name != "DEBUGINFOD_URLS"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = subprocess.run(command, input="\n".join(addresses) + "\n", stdout=subprocess.PIPE, text=True, check=True,
                            env=environment).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def answers(command: list[str], addresses: list[str]) -> list[Answer]:
    blocks = [block.split("\n") for block in ask(command, addresses)[0].strip().split("\n\n")]
    if len(blocks) != len(addresses):
        sys.exit(f"{command[0]} gave {len(blocks)} answers to {len(addresses)} questions")
    return [list(zip(lines[::2], lines[1::2])) for lines in blocks]


def same_frames(ours: Answer, theirs: Answer) -> bool:
    """Whether places and names are equal. It is no disagreement to have a symbol where the other has none."""
    if theirs == [("??", "??:0:0")]:
        return len(ours) == 1 and ours[0][1].endswith(":0:0")
    return len(ours) == len(theirs) and all(
        place == their_place and their_name in (name, "??") for (name, place), (their_name, their_place) in
        zip(ours, theirs))


def agreement(ours: list[str], theirs: list[str], addresses: list[str], same: Callable[[Answer, Answer], bool],
              shown: int) -> tuple[float, float]:
    """The percentages of answers that are the same, and of the other tool's answers that have a line."""
    rows = list(zip(addresses, answers(ours, addresses), answers(theirs, addresses)))
    different = [row for row in rows if not same(row[1], row[2])]
    for address, our_answer, their_answer in different[:shown]:
        print(f"{address}\n  omnisan {our_answer}\n  llvm    {their_answer}", file=sys.stderr)
    with_line = sum(not row[2][-1][1].endswith(":0:0") for row in rows)
    return 100 - 100 * len(different) / len(rows), 100 * with_line / len(rows)


def times(commands: list[list[str]], addresses: list[str], repeats: int) -> list[float]:
    """For each command the median time of a process that answers one address, then the least for all of them."""
    first = [[ask(command, [address])[1] for command in commands] for address in addresses[:7 * repeats]]
    whole = [[ask(command, addresses)[1] for command in commands] for _ in range(repeats)]
    return [statistics.median(column) for column in zip(*first)] + [min(column) for column in zip(*whole)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", nargs="+", metavar="[LABEL=]BINARY")
    parser.add_argument("--omnisan", default="omnisan")
    parser.add_argument("--llvm-symbolizer", default=shutil.which("llvm-symbolizer-19") or "llvm-symbolizer")
    parser.add_argument("--addresses", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3, help="of the timing; 0 leaves it out")
    parser.add_argument("--least-agreement", type=float, default=99.9)
    parser.add_argument("--show", type=int, default=3, help="how many disagreements to print")
    options = parser.parse_args()

    agreements = ["| Binary | Addresses with a line | Frames agree | Text is identical |", "|---|--:|--:|--:|"]
    timings = ["| Binary | First answer: omnisan | llvm-symbolizer | addr2line "
               f"| {options.addresses:,} answers: omnisan | llvm-symbolizer | addr2line |", "|---|" + "--:|" * 6]
    passed = True
    for operand in options.binaries:
        label, _, binary = operand.rpartition("=")
        label = label or Path(binary).name
        addresses = sample_addresses(binary, options.addresses)
        ours, llvm = [options.omnisan, "symbolize", binary], [options.llvm_symbolizer, f"--obj={binary}"]
        frames, with_line = agreement(ours + ["--no-demangle"], llvm + ["--no-demangle"], addresses, same_frames,
                                      options.show)
        text, _ = agreement(ours, llvm, addresses, lambda a, b: a == b, 0)
        agreements.append(f"| {label} | {with_line:.1f}% | {frames:.3f}% | {text:.2f}% |")
        passed = passed and frames >= options.least_agreement and with_line > 0
        if options.repeats > 0:
            figures = times([ours, llvm, ["addr2line", "-Cfi", "-e", binary]], addresses, options.repeats)
            timings.append(f"| {label} | " + " | ".join(f"{figure:,.1f}" for figure in figures) + " |")
    print("\n".join(agreements + ([""] + timings if options.repeats > 0 else [])))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
