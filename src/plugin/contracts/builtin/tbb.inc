R"contracts(version 1

# oneTBB. Its headers count finished tasks down in the second word of a wait context, which the library watches.
_ZN3tbb6detail2r116execute_and_waitE*(_, _, *wait, _): synchronizes(tbb, wait + 8)
_ZN3tbb6detail2r14waitERNS0_2d112wait_context*(*wait, _): synchronizes(tbb, wait + 8)
_ZN3tbb6detail2r18allocateE*(_, size, _?): then renews(result, size)
_ZN3tbb6detail2r122cache_aligned_allocateEm | _ZN3tbb6detail2r115allocate_memoryEm | scalable_malloc |
  scalable_aligned_malloc(size, _?): then renews(result, size)
_ZN3tbb6detail2r1*deallocate* | _ZN3tbb6detail2r114execution_slot* | _ZN3tbb6detail2r115max_concurrency* |
  _ZN3tbb6detail2r115current_context* | _ZN3tbb6detail2r128is_group_execution_cancelled* | _ZN3tbb6detail2r1*itt_*
_ZN3tbb6detail2r1*: synchronizes(tbb)
)contracts"
