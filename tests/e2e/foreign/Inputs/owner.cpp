// Foreign code that drops a shared_ptr with atomics of its own.
#include <memory>

__attribute__((flatten)) void drop(std::shared_ptr<void>& owner) { owner.reset(); }
