#pragma once

#include <set>

#include "harness/support/process.h"

namespace gamut {

// From now on, a descendant whose parent dies becomes this process's child, and so cannot slip away.
void adopt_orphans();

std::vector<pid_t> descendants();

// In which this process's ids hold, as suites/support/process_facts.cpp spells it.
std::string own_process_space();

// What the descendants have mapped from /dev/shm just now.
std::set<std::string> shared_files_of_descendants();

// Gives all descendants `patience` to end by themselves, kills the rest, and reaps them.
void end_descendants(Seconds patience);

}  // namespace gamut
