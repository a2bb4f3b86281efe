#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# Concurrency Kit's tests of its locks and lock-free structures, whose atomics are all inline assembly.

parts=(pr spinlock ring fifo stack epoch hp barrier sequence rwlock pflock brlock queue)

build() {
  copy_source ck
  cd source || return
  # The tests' own settings for fewer rounds, since threads that spin take very long on a busy machine.
  level+=" -DITERATE=500 -DITERATE_S=2 -DITERATIONS=2 -DITEMS=5760 -DPAIRS=5000 -DPAIRS_S=500 -DSTEPS=10000"
  [ -e Makefile ] || with_compiler ./configure --cores=2
  for part in "${parts[@]}"; do make -C "regressions/ck_$part/validate" -j "$jobs"; done
}

run() {
  local command
  for part in "${parts[@]}"; do
    # One at a time, so that each has the limit to itself.
    while read -r command; do
      run_test "$part-$(basename "${command%% *}")" env -C "source/regressions/ck_$part/validate" sh -c "exec $command" </dev/null
    done < <(make -C "source/regressions/ck_$part/validate" --dry-run check | grep '^\./')
  done
}
