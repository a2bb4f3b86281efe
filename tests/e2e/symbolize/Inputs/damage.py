"""Usage: damage.py BINARY... Asks `omnisan symbolize` about damaged copies of each, the same ones on every run."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

QUESTIONS = [f"{kind} {address}" for address in range(0x1000, 0x1400, 13) for kind in ("CODE", "DATA")]


def damaged(original, generator):
    if generator.random() < 0.1:
        return original[:generator.randrange(len(original))]
    data = bytearray(original)
    for _ in range(generator.choice([1, 4, 30])):
        place = generator.randrange(len(data))
        data[place:place + 1] = generator.choice([b"\0", b"\xff", b"\x80", generator.randbytes(1)])
    return data


def main():
    generator = random.Random(1)
    with_lines = 0
    for path in sys.argv[1:]:
        for _ in range(25):
            Path("damaged").write_bytes(damaged(Path(path).read_bytes(), generator))
            shutil.copy("damaged", "damaged.dwp")
            result = subprocess.run(["omnisan", "symbolize", "damaged", *QUESTIONS], capture_output=True, timeout=60)
            if result.returncode != 0 and not (result.returncode == 1 and b"error: damaged is " in result.stderr):
                sys.exit(f"status {result.returncode} on {Path('damaged').resolve()}, made from {path}")
            with_lines += b"shapes.h:" in result.stdout
    assert with_lines > 0, "the questions miss the code"


main()
