R"contracts(version 1

# The runtime defines these, and knows what they do.
memcpy | memmove | memset | __memcpy_chk | __memmove_chk | __memset_chk | free | realloc | reallocarray |
  malloc_usable_size | _ZdlPv* | _ZdaPv* | pthread_mutex_* | pthread_cond_* | __cxa_guard_* | __asan_* | __lsan_* |
  __msan_* | __tsan_* | __sanitizer_*(...)
)contracts"
