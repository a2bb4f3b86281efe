#include "tools/cli/report/rules.h"

#include <algorithm>

namespace omnisan::findings {
namespace {

constexpr std::string_view kCheckBounds = "Compare the index or length with the size that the report gives.";
constexpr std::string_view kCheckSize =
    "Check the sizes where they are computed, above all those that come from input.";
constexpr std::string_view kLookEarlier =
    "Start at the innermost frame. An earlier finding of the run may be the cause.";
constexpr std::string_view kOrderLocks = "Take the locks in one order everywhere, or take them together.";

constexpr Rule kRules[] = {
    {"data-race", "Two threads accessed the same memory, at least one of them wrote, and nothing ordered the accesses.",
     "Hold one lock at both places, or make the variable atomic."},
    {"use-of-uninitialized-value", "A value that was never set decided a branch, an address, an argument or a result.",
     "Follow the flow back to the allocation or variable, and set the value there."},
    {"heap-buffer-overflow", "The program accessed memory just outside a heap block.", kCheckBounds},
    {"stack-buffer-overflow", "The program accessed memory just outside a local variable.", kCheckBounds},
    {"global-buffer-overflow", "The program accessed memory just outside a global variable.", kCheckBounds},
    {"container-overflow", "The program accessed a container beyond its size, though within its capacity.",
     "Check the index against size(), and use resize() where reserve() is not enough."},
    {"heap-use-after-free", "The program accessed a heap block after it had been freed.",
     "Free the block later, or drop the pointer when the block is freed."},
    {"double-free", "A heap block was freed twice.", "Give the block one owner, and let only that free it."},
    {"bad-free", "The program freed an address that is not the start of a heap block.",
     "Free exactly the pointer that the allocation returned."},
    {"alloc-dealloc-mismatch", "A block was released by a function that does not match its allocation.",
     "Pair malloc with free, new with delete, and new[] with delete[]."},
    {"new-delete-type-mismatch", "An object was deleted with another size or alignment than it was made with.",
     "Give the base class a virtual destructor, or delete the object through its own type."},
    {"memcpy-param-overlap", "The source and the destination of a copy overlap.", "Use memmove."},
    {"stack-use-after-scope", "A local variable was accessed after the end of its scope.",
     "Declare the variable further out, or keep a copy instead of a reference."},
    {"stack-use-after-return", "A local variable was accessed after its function had returned.",
     "Return or capture the value instead of its address."},
    {"use-after-poison", "The program accessed memory that it had itself marked as off limits.",
     "Look at the life of the object in the pool or arena that marked it."},
    {"stack-overflow", "A thread ran out of stack.", "Bound the recursion, or move large variables to the heap."},
    {"initialization-order-fiasco", "The constructor of a global variable used another that may not be built yet.",
     "Make the other variable constinit, or a static variable of a function."},
    {"odr-violation", "Two modules define the same global variable.", "Define it in one module only."},
    {"allocation-size-too-big", "The program asked for a block that is larger than any can be.", kCheckSize},
    {"calloc-overflow", "The number of elements times their size overflowed in an allocation.", kCheckSize},
    {"invalid-allocation-alignment", "An allocation asked for an invalid alignment.", "Pass a power of two."},
    {"out-of-memory", "No memory was left for an allocation.", kCheckSize},
    {"thread-leak", "A thread ended, and was neither joined nor detached.", "Join or detach every thread."},
    {"thread-misuse", "A thread was joined or detached after it had been joined or detached.",
     "Join or detach each thread exactly once."},
    {"signal-unsafe-call", "A signal handler called a function that is not safe there.",
     "Set a flag in the handler, and do the work outside it."},
    {"signal-spoils-errno", "A signal handler changed errno under the code that it interrupted.",
     "Save errno at the start of the handler, and restore it at the end."},
    {"lock-order-inversion", "Locks were taken in conflicting orders, which can deadlock.", kOrderLocks},
    {"deadlock", "Threads waited for each other, so that none could go on.", kOrderLocks},
    {"mutex-misuse", "A mutex was locked, unlocked or destroyed in a state that does not allow it.",
     "Let the thread that locks a mutex unlock it once, before it is destroyed."},
    {"memory-leak", "Heap blocks were never freed, and nothing points to them any more.",
     "Free them on every path, or give them to an owner that does."},
    {"undefined-behavior", "The program did something that the language leaves undefined.",
     "The message names the operation and its values. Rule those values out before it."},
    {"ABRT", "The program aborted.", kLookEarlier},
    {"SEGV", "The program accessed an address that is not mapped, or not permitted.", kLookEarlier},
    {"BUS", "The program accessed a mapping that has no memory behind it.", kLookEarlier},
    {"FPE", "An arithmetic operation trapped, as a division by zero does.", kLookEarlier},
    {"ILL", "The program ran into a trap or an unknown instruction.", kLookEarlier},
};

}  // namespace

Rule rule_for(std::string_view kind) {
  const Rule* rule = std::ranges::find(kRules, kind, &Rule::kind);
  return rule != std::end(kRules) ? *rule : Rule{kind, "omnisan found an error while the program ran.", kLookEarlier};
}

}  // namespace omnisan::findings
