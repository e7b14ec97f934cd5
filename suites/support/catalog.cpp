#include "suites/support/catalog.h"

#include <cctype>

namespace gamut {

void Catalog::add(const Family& family, const Reach& reach, const Body& body) {
  for (const PairAtLevel& entry : reach) {
    const MemoryPair pair = entry.pair;
    const std::string from(name(pair.from));
    const std::string to(name(pair.to));
    CaseDefinition definition{
        family.name,
        family.ranks,
        {pair.from, pair.to},
        !family.asks_the_mpi_itself && (lives_on_device(pair.from) || lives_on_device(pair.to)),
        [body, pair](Case& c) { body(c, pair); },
        family.gpus,
        entry.level,
        family.subject,
        family.start};
    definition.name.append("/").append(from).append("_to_").append(to);
    definition.traits = family.traits;
    definition.traits.memory = {from, to};
    add(definition);
  }
}

std::string family_name(const std::string& suite, const std::string& call, const std::string& variant) {
  std::string word = call.substr(call.rfind("MPI_File_", 0) == 0 ? 9 : 4);
  for (char& letter : word) letter = static_cast<char>(std::tolower(letter));
  return suite + "/" + word + (variant.empty() ? "" : "/" + variant);
}

}  // namespace gamut
