"""Writes a C file of small concurrent programs with fixed schedules, and judges the races that its run reports.

The model has no clocks: it builds happens-before as a graph of events, by the rules of C++20, and compares all pairs.
"""

import argparse
import random
import re
import sys
from dataclasses import dataclass, field

THREADS, CELLS, CELL_SIZE, STEPS = 3, 3, 64, 36
PRELUDE = """#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <string.h>
void pass_turn(int), await_turn(int);
#define AT(size, offset) (*(volatile Bytes##size*)(memory + offset))
typedef char Bytes1;
typedef short Bytes2 __attribute__((aligned(1)));
typedef int Bytes4 __attribute__((aligned(1)));
typedef long Bytes8 __attribute__((aligned(1)));
typedef char Bytes16 __attribute__((vector_size(16), aligned(1)));
typedef char Bytes32 __attribute__((vector_size(32), aligned(1)));
_Alignas(64) char memory[%d];
struct { pthread_rwlock_t rwlock; pthread_mutex_t mutex; sem_t semaphore; int flags[2]; } sync[%d];
static void run(void* (*a)(void*), void* (*b)(void*), void* (*c)(void*)) {
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, i == 0 ? a : i == 1 ? b : c, 0);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
}"""


@dataclass
class Access:
    event: int
    cell: int
    bytes: range
    writes: bool
    atomic: bool


@dataclass
class Flag:
    heads: list[int] = field(default_factory=list)  # of the release sequences that its value belongs to
    last_releaser: int | None = None


class Program:
    def __init__(self, number: int, chance: random.Random):
        self.number, self.chance = number, chance
        self.sync = f"sync[{number}]"
        self.lines: list[tuple[int, str]] = []  # the thread and the statement of each event
        self.before: list[set[int]] = []  # for each event, all that happen before it, and itself
        self.accesses: list[Access] = []
        self.flags = [Flag(), Flag()]
        self.release_fence: dict[int, int] = {}
        self.read_heads: dict[int, list[int]] = {thread: [] for thread in range(THREADS)}
        self.unlocks: dict[str, list[int]] = {"mutex": [], "reader": [], "writer": [], "post": []}
        self.tokens = 0
        eagerness = chance.uniform(0.3, 0.95)
        while len(self.lines) < STEPS:
            self.thread = chance.randrange(THREADS)
            self.take_turn(eagerness)

    def add(self, statement: str, sources: list[int] | None = None) -> int:
        event = len(self.lines)
        own = [earlier for earlier in range(event) if self.lines[earlier][0] == self.thread]
        self.before.append({event}.union(*(self.before[source] for source in own[-1:] + (sources or []))))
        self.lines.append((self.thread, statement))
        return event

    def take_turn(self, eagerness: float) -> None:
        if self.chance.random() > eagerness:
            return self.access()
        kind = self.chance.choice(["mutex", "mutex", "reader", "writer", "atomic", "atomic", "atomic", "semaphore"])
        if kind == "mutex":
            self.add(f"pthread_mutex_lock(&{self.sync}.mutex);", self.unlocks["mutex"])
            self.access()
            self.unlocks[kind].append(self.add(f"pthread_mutex_unlock(&{self.sync}.mutex);"))
        elif kind in ("reader", "writer"):
            sources = self.unlocks["writer"] + (self.unlocks["reader"] if kind == "writer" else [])
            self.add(f"pthread_rwlock_{'wr' if kind == 'writer' else 'rd'}lock(&{self.sync}.rwlock);", sources)
            self.access()
            self.unlocks[kind].append(self.add(f"pthread_rwlock_unlock(&{self.sync}.rwlock);"))
        elif kind == "semaphore":
            if self.tokens > 0:
                self.tokens -= 1
                self.add(f"sem_wait(&{self.sync}.semaphore);", self.unlocks["post"])
            self.access()
            self.tokens += 1
            self.unlocks["post"].append(self.add(f"sem_post(&{self.sync}.semaphore);"))
        else:
            self.read_flag()
            self.access()
            self.write_flag()

    def read_flag(self) -> None:
        index, order = self.chance.randrange(2), self.chance.choice(["ACQUIRE", "SEQ_CST", "RELAXED"])
        heads = self.flags[index].heads
        self.read_heads[self.thread] += heads
        for _ in range(self.chance.randint(1, 2)):
            self.add(f"__atomic_load_n((volatile int*)&{self.sync}.flags[{index}], __ATOMIC_{order});",
                     [] if order == "RELAXED" else heads)
        if order == "RELAXED" and self.chance.random() < 0.6:
            self.add("__atomic_thread_fence(__ATOMIC_ACQUIRE);", self.read_heads[self.thread])

    def write_flag(self) -> None:
        index, order = self.chance.randrange(2), self.chance.choice(["RELEASE", "RELEASE", "RELAXED"])
        flag, target = self.flags[index], f"(volatile int*)&{self.sync}.flags[{index}], 1, __ATOMIC_{order}"
        if order == "RELAXED" and self.chance.random() < 0.6:
            self.release_fence[self.thread] = self.add("__atomic_thread_fence(__ATOMIC_RELEASE);")
        # C++17 and C++20 differ on whether a relaxed store by the releasing thread ends its sequence.
        updates = self.chance.random() < 0.5 or (order == "RELAXED" and flag.last_releaser == self.thread)
        event = self.add(f"__atomic_{'fetch_add' if updates else 'store_n'}({target});")
        if updates:
            self.read_heads[self.thread] += flag.heads
        head = event if order == "RELEASE" else self.release_fence.get(self.thread)
        flag.heads = (flag.heads if updates else []) + ([] if head is None else [head])
        if head is not None:
            flag.last_releaser = self.thread

    def access(self) -> None:
        cell, writes = self.number * CELLS + self.chance.randrange(CELLS), self.chance.random() < 0.5
        form = self.chance.choice(["plain"] * 4 + ["atomic", "fill"])
        size = self.chance.choice([1, 2, 4, 8] if form == "atomic" else [1, 1, 2, 4, 8, 16, 32])
        offset = cell * CELL_SIZE + self.chance.randrange(0, 16, size if form == "atomic" else 1)
        if form == "fill":
            size, writes = self.chance.randint(1, 48), True
            statement = f"memset(memory + {offset}, 1, {size});"
        elif form == "atomic":
            # A store after a release fence would be one more flag.
            writes = writes and self.thread not in self.release_fence
            pointer = f"(volatile {({1: 'char', 2: 'short', 4: 'int', 8: 'long'})[size]}*)(memory + {offset})"
            statement = f"__atomic_{'store' if writes else 'load'}_n({pointer}, {'1, ' * writes}__ATOMIC_RELAXED);"
        else:
            statement = f"AT({size}, {offset}) = (Bytes{size}){{1}};" if writes else f"(void)AT({size}, {offset});"
        # The barrier keeps the optimizer from merging one fill with the next.
        event = self.add(statement + ' __asm__ volatile("" ::: "memory");')
        self.accesses.append(Access(event, cell, range(offset, offset + size), writes, form == "atomic"))

    def racy_cells(self) -> set[int]:
        return {late.cell for late in self.accesses for early in self.accesses
                if early.event < late.event and early.event not in self.before[late.event]
                and (early.writes or late.writes) and not (early.atomic and late.atomic)
                and set(early.bytes) & set(late.bytes)}

    def write(self) -> None:
        owners = [owner for owner, _ in self.lines]
        for thread in range(THREADS):
            print(f"static void* thread_{self.number}_{thread}(void* unused) {{")
            for event, (owner, statement) in enumerate(self.lines):
                if owner != thread:
                    continue
                if event > 0 and owners[event - 1] != thread:
                    print(f"  await_turn({self.number * 100 + event});")
                print(f"  {statement}")
                if owners[event + 1:event + 2] != [thread]:
                    print(f"  pass_turn({self.number * 100 + event + 1});")
            print("  return 0;\n}")


def write(programs: list[Program]) -> None:
    print(PRELUDE % (len(programs) * CELLS * CELL_SIZE, len(programs)))
    for program in programs:
        program.write()
    print('int main(void) {\n  fprintf(stderr, "memory at %p\\n", memory);')
    for number in range(len(programs)):
        print(f"  sem_init(&sync[{number}].semaphore, 0, 0);")
        print(f"  run({', '.join(f'thread_{number}_{thread}' for thread in range(THREADS))});")
    print('  fputs("all done\\n", stderr);\n}')


def judge(programs: list[Program], output: str) -> bool:
    start = int(re.findall(r"memory at (\w+)", output)[0], 16)
    findings = re.findall(r"ERROR: OmniSanitizer: ([\w-]+)(?: on address (\w+))?", output)
    reported = {(int(address, 16) - start) // CELL_SIZE for kind, address in findings if kind == "data-race"}
    racy = set().union(*(program.racy_cells() for program in programs))
    other = {kind for kind, _ in findings} - {"data-race"}
    print(f"{len(racy)} of {len(programs) * CELLS} cells are racy; missed {sorted(racy - reported)}, "
          f"false {sorted(reported - racy)}, other findings {sorted(other)}")
    return reported == racy and not other and "all done" in output and 0 < len(racy) < len(programs) * CELLS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["write", "judge"])
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--programs", type=int, default=40)
    options = parser.parse_args()
    generator = random.Random(options.seed)
    generated = [Program(number, generator) for number in range(options.programs)]
    if options.action == "write":
        write(generated)
    else:
        sys.exit(not judge(generated, sys.stdin.read()))
