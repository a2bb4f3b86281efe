R"contracts(version 1

# OpenMP. The runtime learns of regions, barriers and tasks through the tool interface. That tells of an unlock only
# after another thread may have the lock, so locks are here.
__kmpc_fork_call | __kmpc_fork_teams(...)
omp_init_lock | omp_init_nest_lock(*lock): writes(lock, 8)
omp_set_lock | omp_set_nest_lock(*lock): then acquires(lock)
omp_test_lock | omp_test_nest_lock(*lock): then acquires(lock) if result
omp_unset_lock | omp_unset_nest_lock(*lock): releases(lock)
__kmpc_critical | __kmpc_critical_with_hint(_, _, *lock, _?): then acquires(lock)
__kmpc_end_critical | __kmpc_end_reduce | __kmpc_end_reduce_nowait(_, _, *lock): releases(lock)
__kmpc_reduce | __kmpc_reduce_nowait(_, _, _, _, _, _, *lock): synchronizes_at(lock)
__kmpc_ordered | __kmpc_end_ordered | __kmpc_doacross_* | __kmpc_flush | __kmpc_taskred_* | __kmpc_task_reduction_*:
  synchronizes(openmp)
__kmpc_omp_task_alloc(_, _, _, size, shared_size, _): then renews(result, size); renews(long(result), shared_size)
__kmpc_alloc(_, size, _): then renews(result, size)
omp_alloc(size, _): then renews(result, size)
)contracts"
