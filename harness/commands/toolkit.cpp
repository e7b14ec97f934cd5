#include <iostream>

#include "harness/commands/commands.h"

namespace gamut {

int toolkit_command(const ToolkitParts& parts) {
  std::cout << prepare_toolkit(parts, Installation::find()).string() << '\n';
  return kAsExpected;
}

}  // namespace gamut
