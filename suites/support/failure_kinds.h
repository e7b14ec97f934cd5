// How a case says which kind of failure it has found. GoogleTest passes on only a message, so the message
// begins with a label. A failure without a label is an `error` if it ends the case, and otherwise a `check`.
#pragma once

#include <gtest/gtest.h>

namespace gamut {

constexpr const char* kWrongDataLabel = "wrong data: ";
constexpr const char* kWrongStatusLabel = "wrong status: ";

}  // namespace gamut

// Like ADD_FAILURE, these let the case go on, and take their text with <<.
#define ADD_WRONG_DATA() ADD_FAILURE() << ::gamut::kWrongDataLabel
#define ADD_WRONG_STATUS() ADD_FAILURE() << ::gamut::kWrongStatusLabel
