#!/usr/bin/env bash
# shellcheck disable=SC2154 # steps.sh sets the variables
# The tests of KDE's job scheduler, on Debian's Qt 5.

build() {
  configure_cmake threadweaver
  ninja -C build -j "$jobs" autotests/all
}

run() { run_programs build/bin/ThreadWeaver*Test*; }
