// A saved plan holds a mark in place of each secret. The workers get the values through their environment.
#pragma once

#include "harness/matrix/matrix.h"

namespace gamut {

// Holds the secrets that are not in the shell's own variables, such as those of the matrix file.
constexpr const char* kPlanSecrets = "GAMUT_SECRETS";

// Those of this process, and of every stack or configuration.
Secrets secrets_of(const Matrix& matrix);
Secrets secrets_of(const Plan& plan);

// Tells each configuration the secrets of the matrix, which whoever writes its results does not read.
void note_secrets(const Matrix& matrix, Plan& plan);

// Puts marks in place of the secrets. Returns the value that kPlanSecrets must have for the workers.
std::string take_secrets(Plan& plan);

// Throws InputError if one is not in this process's environment.
void put_back_secrets(WorkOrder& order);
// For a plan that is only to be recorded. A secret that is not in the environment becomes kWithheld.
void put_back_known_secrets(Plan& plan);

// With kWithheld for each secret.
void hide_secrets(Configuration& configuration, const Secrets& secrets);

}  // namespace gamut
