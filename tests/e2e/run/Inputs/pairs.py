"""Writes the program of pairs.test into the working folder, and judges it. An argument replaces the seed."""

import itertools
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

# Each `STEP` goes into a helper that both bugs of the pair call. SIDE is "first" or "second". Only out-of-memory is
# missing, which depends on the machine.
ALLOCATE = "`block = (char*)malloc(eight);`"
BUGS = {
    "data-race": "if (is_first_entry()) enter_in_thread(); `sink = 1;`",
    "use-of-uninitialized-value": ALLOCATE + "`if (block[0] == 7) sink = 1;` free(block);",
    "heap-buffer-overflow": ALLOCATE + "`block[eight] = 1;` free(block);",
    "heap-use-after-free": ALLOCATE + "`free(block);` `sink = block[0];`",
    "double-free": ALLOCATE + "`free(block);` `free(block);`",
    "bad-free": ALLOCATE + "`free(block + 1);` free(block);",
    "alloc-dealloc-mismatch": "`block = new char;` `free(block);`",
    "new-delete-type-mismatch": "`block = new char;` `operator delete(block, eight);`",
    "memcpy-param-overlap": "block = table; `memcpy(block, block + 1, eight / 2);`",
    "stack-buffer-overflow": "char local[8]; block = local; `block[eight] = 1;`",
    "stack-use-after-scope": "{ char local[8]; block = local; } `block[0] = 1;`",
    "stack-use-after-return": "[[clang::noinline]] `char local[8]; block = local;` `block[0] = 1;`",
    "global-buffer-overflow": "static char own[8]; block = own; `block[eight] = 1;`",
    "initialization-order-fiasco": "`sink = built_late;`",
    "use-after-poison": ALLOCATE + "`__asan_poison_memory_region(block, 8);` `block[0] = 1;` free(block);",
    "stack-overflow": "`entry();`",
    "container-overflow": "std::vector<char> bytes(1); bytes.reserve(8); block = bytes.data(); `block[4] = 1;`",
    "odr-violation": 'library = "./SIDE.so"; `dlopen(library, RTLD_NOW);`',
    "allocation-size-too-big": "`block = (char*)malloc(huge);`",
    "calloc-overflow": "`block = (char*)calloc(huge, huge);`",
    "invalid-allocation-alignment": "`void* aligned; posix_memalign(&aligned, eight + 1, 18);`",
    "thread-leak": "`pthread_create(&thread, nullptr, rest, nullptr);` wait_for_thread_end();",
    "thread-misuse": "`pthread_create(&thread, nullptr, rest, nullptr);` `pthread_join(thread, nullptr);` "
                     "`pthread_join(thread, nullptr);`",
    "signal-unsafe-call": "if (is_first_entry()) return enter_in_handler(); " + ALLOCATE + "free(block);",
    "signal-spoils-errno": "if (is_first_entry()) return enter_in_handler(); `errno = EDOM;`",
    "lock-order-inversion": "for (int turn : {0, 1}) { sink = turn; `pthread_mutex_lock(locks + sink);` "
                            "`pthread_mutex_lock(locks + 1 - sink);` "
                            "for (auto& lock : locks) pthread_mutex_unlock(&lock); }",
    "mutex-misuse": "`pthread_mutex_unlock(locks);`",
    "deadlock": "if (is_first_entry()) { pthread_mutex_trylock(locks); pthread_create(&thread, nullptr, "
                "enter_and_rest, nullptr); `pthread_join(thread, nullptr);` } else { `pthread_mutex_lock(locks);` }",
    "memory-leak": ALLOCATE + "block = nullptr;",
    "undefined-behavior": "`sink = largest + 1;`",
    "ABRT": "`if (eight) abort();`",
    "SEGV": "`block[64] = 1;`",
    "BUS": '`block = (char*)mmap(nullptr, 8, PROT_READ, MAP_SHARED, memfd_create("", 0), 0);` `sink = block[0];`',
    "FPE": "`sink = eight / zero;`",
    "ILL": "`if (eight) __builtin_trap();`",
}

# Definitions, and the calls of them.
HELPERS = [
    ("static void xNAME_alloc() { BODY }", "xNAME_alloc();"),
    ("void NAME() { BODY }", "NAME();"),
    ("template <typename T> void NAME(T) { BODY }", "NAME(0);"),
    ("struct NAME { void apply() { BODY } };", "NAME().apply();"),
    ("auto NAME = [] { BODY };", "NAME();"),
]
OWNERS = [
    ("void NAME_first() { FIRST }\nvoid NAME_second() { SECOND }", "NAME_first()", "NAME_second()"),
    ("struct NAME_Cache { void update() { FIRST } };\nstruct NAME_Stats { void update() { SECOND } };",
     "NAME_Cache().update()", "NAME_Stats().update()"),
    ("template <typename T> void NAME() { FIRST }\ntemplate <> void NAME<long>() { SECOND }",
     "NAME<int>()", "NAME<long>()"),
    ("void NAME(int) { FIRST }\nvoid NAME(double) { SECOND }", "NAME(0)", "NAME(0.0)"),
    ("void NAME(int side) { void (*volatile lambdas[])() = {[] { FIRST },\n[] { SECOND }}; lambdas[side](); }",
     "NAME(0)", "NAME(1)"),
    ("auto NAME_one = [] { FIRST };\nauto NAME_other = [] { SECOND };", "NAME_one()", "NAME_other()"),
]
SIDES = ("first", "second")
OPTIONS = "allocator_may_return_null=0:handle_abort=1:check_initialization_order=1:detect_odr_violation=2"
MAIN = """
__attribute__((constructor(101))) void choose(int, char** words) {
  for (const auto& [name, function] : kEntries)
    if (strcmp(name, words[1]) == 0) entry = function;
  is_early = strstr(words[1], "fiasco") != nullptr;
}
const int built_early = is_early ? (entry(), 1) : 0;
int main() { if (!is_early) entry(); }
"""


def write_program(chance):
    names = (f"part{number}" for number in itertools.count())
    lines, entries = ['#include "pairs.h"', "int first, second; bool is_early;"], []

    def move_to_helper(step):
        name = next(names)
        definition, call = (text.replace("NAME", name) for text in chance.choice(HELPERS))
        lines.append(definition.replace("BODY", step[1] + " ++steps;"))
        return call

    for kind, text in BUGS.items():
        body = re.sub("`(.*?)`", move_to_helper, text)
        name = next(names)
        definition, *calls = (text.replace("NAME", name) for text in chance.choice(OWNERS))
        for side, call in zip(SIDES, calls):
            definition = definition.replace(side.upper(), body.replace("SIDE", side) + " ++steps;")
            entries.append(f'{{"{kind} {side}", [] {{ {call}; ++steps; }}}},')
        lines.append(definition)
    table = "constexpr struct Entry { const char* name; void (*function)(); } kEntries[] = {"
    return "\n".join([*lines, table, *entries, "};", MAIN])


def compile_with(*flags):
    subprocess.run(["omnisan-c++", "-w", "-std=c++17", f"-I{Path(__file__).parent}", *flags], check=True)


def build(folder, text, *flags):
    Path(folder).mkdir()
    Path(folder, "pairs.cpp").write_text(text)
    compile_with("-pthread", "-rdynamic", "-fsanitize=signed-integer-overflow", "-fsized-deallocation", *flags,
                 f"{folder}/pairs.cpp", "late.o", "-o", f"{folder}/pairs")


def omnisan(*words):
    environment = os.environ | {"OMNISAN_OPTIONS": OPTIONS}
    return subprocess.run(["omnisan", *words], capture_output=True, env=environment).returncode


def states_in(path):
    return {(finding["kind"], finding["state"]) for finding in json.loads(Path(path).read_text())["findings"]}


def faults_of(kind):
    omnisan("run", "--json", "known.json", "old/pairs", f"{kind} first")
    if states_in("known.json") != {(kind, "new")}:
        yield f"the planted bug gives {states_in('known.json')}"
    for side, state in zip(SIDES, ("known", "new")):
        ran = omnisan("run", "--baseline", "known.json", "--json", "now.json", "moved/pairs", f"{kind} {side}")
        if states_in("now.json") != {(kind, state)} or (state == "new" and ran != 66):
            yield f"the {side} bug gives {states_in('now.json')}, and run the status {ran}"
        # After a crash the command still fails, with a status of its own.
        if state == "known" and ran == 66:
            yield "the known bug fails run"
        reported = omnisan("report", "--baseline", "known.json", "now.json")
        if reported != (66 if state == "new" else 0):
            yield f"the {side} bug gives report the status {reported}"


def main():
    chance = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    Path("late.cpp").write_text('extern "C" int getpid(); int built_late = getpid();')
    compile_with("-c", "late.cpp")
    for side in SIDES:
        Path(f"{side}.cpp").write_text(f"int {side} = 1;")
        compile_with("-shared", "-fPIC", f"{side}.cpp", "-o", f"{side}.so")
    program = write_program(chance)
    build("old", program, "-O0", "-g")
    build("moved", re.sub("(?<=;) ", lambda _: chance.choice([" ", "\n", "\n\n"]), "\n\n" + program), "-O2")
    faults = [f"{kind}: {fault}" for kind in BUGS for fault in faults_of(kind)]
    sys.exit("\n".join(faults) or None)


main()
