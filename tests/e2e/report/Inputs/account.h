#pragma once

#include <mutex>
#include <string>

// Only account.cpp has its definition in the debug information, since the constructor is there.
struct Account {
  Account();

  std::string owner;
  std::mutex mutex;
  long balance = 0;
};
