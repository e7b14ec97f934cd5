#pragma once

#include "harness/reproduce/reproduction.h"

namespace gamut {

struct ReproduceRequest {
  std::string run;
  std::string case_name;
  std::string configuration;
  std::string out = "gamut-reproducer";
  double seconds = kUsualSecondsToShrink;
};

int reproduce_command(const ReproduceRequest& request);

}  // namespace gamut
