// The harness preprocesses this with each stack's wrapper. Stacks that give the same text share object files.
#pragma once

#include <mpi.h>
