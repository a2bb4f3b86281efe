R"contracts(# LLVM's C++ library. Its locks have a model in the runtime.
version 1

_ZNSt3__111__call_onceERVmPvPFvS2_E(*flag, _, _): synchronizes_at(flag)
_ZNSt3__131__arrive_barrier_algorithm_base*(*barrier, phase): synchronizes_at(barrier)

# A control block, or the state of a future, has its counts behind the table pointer. They are zero for the last owner.
_ZNSt3__119__shared_weak_count14__release_weakEv(*block): releases(block + 16) if long(block + 16)
_ZNSt3__119__shared_weak_count4lockEv(*block): then acquires(block + 8) if result
_ZNSt3__16futureIvE3getEv | _ZNSt3__16futureIvED*Ev | _ZNSt3__113shared_futureIvED*Ev | _ZNSt3__113shared_futureIvEaS* |
  _ZNSt3__17promiseIvED*Ev(*owner, _?): releases(long(owner) + 8)

# The last owner of an exception runs its destructor. The name is the one that __cxa_end_catch has for libstdc++.
_ZNSt13exception_ptrD*Ev | _ZNSt13exception_ptraSERKS_(*owner, _?): synchronizes_at(long(owner) - 128)

_ZNSt3__13pmr20set_default_resource*(*resource): releases(resource)
_ZNSt3__13pmr20get_default_resourceEv(): then acquires(result)
)contracts"
