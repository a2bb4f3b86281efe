R"contracts(# Abseil. Its mutex, and what is built on that, have a model in the runtime.
version 1

# The slow ways of call_once and of a spin lock, whose quick ways are inline.
_ZN4absl*13base_internal12SpinLockWaitE*(*word, count, _, mode): then acquires(word)
_ZN4absl*13base_internal8SpinLock8SlowLockEv(*lock): then acquires(lock)
_ZN4absl*13base_internal8SpinLock10SlowUnlockEj | AbslInternalSpinLock*

# These order nothing that a program may count on: tables, strings, formats, hashes and time.
_ZN4absl*18container_internal* | _ZN4absl*13hash_internal* | _ZN4absl*16strings_internal* |
  _ZN4absl*19str_format_internal* | _ZN4absl*16numbers_internal* | _ZN4absl*6StrCatE* | _ZN4absl*6StrCatB* |
  _ZN4absl*9StrAppendE* | _ZN4absl*3NowEv | _ZN4absl*19GetCurrentTimeNanosEv | _ZN4absl*8SleepForE* |
  AbslInternalSleepFor*
)contracts"
