#pragma once

#include "harness/judge/result.h"
#include "harness/knowledge/knowledge.h"

namespace gamut {

bool is_error_line(const std::string& line, const Knowledge& knowledge);

// Whether a line of a program's standard output is one of the stack's.
bool is_stack_line(const std::string& line, const Knowledge& knowledge);

// The CUDA functions that the loader did not find. On softgpu, each of them is a gap of softgpu's.
Strings missing_cuda_functions(const Strings& lines);

// The ids of the errors and warnings that apply, causes first.
Strings diagnose(const Strings& lines, const Knowledge& knowledge);
// Rules also see the line "in the case NAME on the transport NAME".
Strings diagnose(const CaseResult& result, const std::string& transport, const Knowledge& knowledge);

// A newline and the line after `line`, if that goes on with it, as the top of a trace does. Otherwise "".
std::string continuation_of(const std::string& line, const Strings& lines, const Knowledge& knowledge);

// The line that best shows what a diagnosis found.
std::string evidence(const Diagnosis& diagnosis, const Strings& lines);

}  // namespace gamut
