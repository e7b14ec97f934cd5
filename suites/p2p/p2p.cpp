#include "suites/p2p/p2p.h"

namespace gamut {

void define_cases(Catalog& catalog) {
  define_mode_cases(catalog);
  define_matching_cases(catalog);
  define_request_cases(catalog);
  define_strided_cases(catalog);
}

}  // namespace gamut
