#pragma once

#include <set>

#include "harness/support/wait.h"

namespace gamut {

// From now on, a descendant whose parent dies becomes this process's child, and so cannot slip away.
void adopt_orphans();

std::vector<pid_t> descendants();

// This is false for a process that has ended, even if nobody has reaped it yet.
bool is_running(pid_t process);

// Process ids hold only within this space. The ranks spell theirs in the same way.
std::string own_process_space();

std::set<std::string> shared_files_of_descendants();

// Gives all descendants `patience` to end by themselves, kills the rest, and reaps them.
void end_descendants(Seconds patience);

}  // namespace gamut
