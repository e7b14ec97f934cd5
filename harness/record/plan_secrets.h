// A saved plan holds a mark in place of each secret. The workers get the values through their environment.
#pragma once

#include "harness/matrix/matrix.h"

namespace gamut {

// This variable holds the secrets that the shell does not have, such as those of the matrix file.
constexpr const char* kPlanSecrets = "GAMUT_SECRETS";

Secrets secrets_of(const Matrix& matrix);
Secrets secrets_of(const Plan& plan);

// Each configuration gets the matrix's secrets, since its workers do not read the matrix.
void note_secrets(const Matrix& matrix, Plan& plan);

// Puts marks in place of the secrets. Returns the value that kPlanSecrets must have for the workers.
std::string take_secrets(Plan& plan);

void put_back_secrets(WorkOrder& order);
// This is for a plan that is only to be recorded. A secret that is not in the environment becomes kWithheld.
void put_back_known_secrets(Plan& plan);

}  // namespace gamut
