// When, where and by what command a record was made.
#pragma once

#include "harness/support/secrets.h"

namespace gamut {

struct Origin {
  std::string date;  // in UTC, as in 2025-03-01T12:00:00Z
  std::string version;
  std::string command;
  Strings modules;  // those that the shell had loaded
  std::string job;
  std::string cluster;
  std::string host;
  std::string os;
  std::string kernel;
  std::string architecture;
};

// Of this process, whose command line is `arguments`. It holds none of the secrets.
Origin this_origin(const std::string& version, const Strings& arguments, const Secrets& secrets);

}  // namespace gamut
