#include "suites/lib/program/tool/lookalikes.h"

#include <fnmatch.h>

#include "suites/lib/program/drawing.h"
#include "suites/lib/program/sample.h"
#include "suites/lib/program/triggers.h"

namespace gamut::program {
namespace {

constexpr int kPlainPrograms = 36;
constexpr int kVariedPrograms = 48;
constexpr int kMostDraws = 400;
constexpr long kMostPlainElements = 1 << 22;
constexpr long kMostElementsInPieces = 6100;

struct Meaning {
  const char* pattern;   // This glob is matched against the case's name.
  const char* features;  // These are the terms of a trigger.
  Names calls{};         // The case makes these calls, whichever it lists.
};

const std::vector<Meaning>& meanings() {
  static const std::vector<Meaning> all{
      {"*in_place/*", "in_place=yes"},
      {"*/inter/*", "communicator=inter"},
      {"*/on_1/*", "communicator=single"},
      {"*/noncommutative*", "combiner=noncommutative,types=shifted|types=holes"},
      {"*/user_op/*", "combiner=user"},
      {"*/strided/*", "types=holes|types=unlike"},
      {"*/periodic_1/*", "topology=ring,communicator=single"},
      {"*/periodic_2/*", "topology=ring,communicator=subset|communicator=world,size=2"},
      {"*graph/*", "topology=graph"},
      {"*/ignored*", "ignored=null"},
      {"*/past_end/*", "past_end=yes"},
      {"*/uneven/*", "uneven=yes"},
      {"*/tiles/*", "view=interleaved"},
      {"io/*/view/*", "view=typed"},
      {"rma/*/allocate_*", "window=allocate"},
      {"rma/*/dynamic_*", "window=dynamic"},
      {"rma/*_pscw/*", "epoch=pscw"},
      {"rma/*_lock/*", "epoch=lock"},
      {"rma/*_flush/*", "epoch=lock_all"},
      {"rma/*/replace/*", "combiner=replace"},
      {"rma/*/no_op/*", "ignored=null"},
      {"*/self/*", "peer=self"},
      {"p2p/proc_null/*", "peer=null", {"MPI_Irecv", "MPI_Send"}},
      {"p2p/any_source/*", "match=any_source"},
      {"p2p/wait*", "messages=hundreds,partner=nonblocking", {"MPI_Isend"}},
      {"p2p/test*", "messages=hundreds,partner=nonblocking,completion=test", {"MPI_Isend"}},
      {"p2p/*probe/*", "", {"MPI_Mrecv"}},
      {"pingpong/offsets/*", "offset=yes"},
      {"ipc/interior/*", "offset=yes", {"MPI_Send"}},
      {"ipc/transfer/*", "", {"MPI_Send"}},
      {"datatypes/empty/*", "count=zero", {"MPI_Send"}},
      {"datatypes/darray/fortran/*", "constructor=fortran_darray"},
      {"datatypes/[!pue]*", "types=holes|types=shifted|types=unlike", {"MPI_Send"}},
      {"datatypes/*pack[/_]*", "types=plain|types=holes"}};
  return all;
}

// A name such as collectives/reduce/max_uint32/host_to_host gives an operation and a datatype.
struct NamedValues {
  std::optional<Combiner> combiner;
  std::optional<Element> element;
};

bool name_matches(const std::string& pattern, const WrittenCase& written) {
  return fnmatch(pattern.c_str(), written.name.c_str(), 0) == 0;
}

NamedValues values_named_by(const WrittenCase& written) {
  const std::map<std::string, Element> elements{
      {"int8", Element::int8},           {"signed_char", Element::int8}, {"odd_size", Element::int8},
      {"int16", Element::int16},         {"short", Element::int16},      {"uint32", Element::uint32},
      {"unsigned", Element::uint32},     {"int64", Element::int64},      {"long", Element::int64},
      {"uint64", Element::uint64},       {"double", Element::real64},    {"offset", Element::offset},
      {"unsigned_long", Element::uint64}};
  NamedValues values;
  for (const std::string& word : names(Combiner{})) {
    if (name_matches("*/*/" + word + "_*/*", written)) values.combiner = named<Combiner>(word);
  }
  for (const auto& [word, element] : elements) {
    if (name_matches("*/*/*_" + word + "/*", written)) values.element = element;
  }
  return values;
}

class LookalikeDrawer {
 public:
  explicit LookalikeDrawer(const WrittenCase& written)
      : written_(written),
        values_(values_named_by(written)),
        ranks_(std::min(written.ranks, kMostProgramRanks)) {
    Names calls = written.calls;
    for (const Meaning& meaning : meanings()) {
      if (!name_matches(meaning.pattern, written)) continue;
      calls.insert(calls.end(), meaning.calls.begin(), meaning.calls.end());
      for (const Names& term : terms_of(meaning.features)) wanted_.terms.push_back(term);
    }
    for (const std::string& name : calls) {
      if (const CallInfo* call = find_call(name)) calls_.push_back(call);
    }
  }

  std::vector<Program> draw_all() {
    std::vector<Program> programs;
    for (int number = 0; !calls_.empty() && number < kPlainPrograms + kVariedPrograms; ++number) {
      for (int attempt = 0; attempt < kMostDraws; ++attempt) {
        const Program program{ranks_, kUsualMargin, {draw(number)}};
        if (!is_valid(program) || !wanted_.matches(features_of(program.operations.front(), ranks_))) continue;
        programs.push_back(program);
        break;
      }
    }
    return programs;
  }

 private:
  Operation draw(int number) {
    const CallInfo& call = *calls_[number % calls_.size()];
    const bool is_plain = number < kPlainPrograms;
    Row row = is_plain ? Row() : random_row(call, /*uses_gpu=*/false, random_);
    row.erase("life");
    for (const Names& term : wanted_.terms) {
      const std::string& feature = term[random_.below(term.size())];
      row[feature.substr(0, feature.find('='))] = feature.substr(feature.find('=') + 1);
    }
    if (row.count("constructor") != 0) row.emplace("types", "holes");
    if (ranks_ == 1) row["communicator"] = "single";
    // The written cases give their calls uneven counts and displacements wherever they can.
    if (is_plain && call.lists_counts()) row["uneven"] = "yes";
    Operation operation = Drawing(ranks_, usual_limits(), random_).operation(call, row);
    if (call.combines()) operation.combiner = values_.combiner.value_or(operation.combiner);
    if (is_plain || values_.element) operation.element = values_.element.value_or(Element::int32);
    operation.send_memory = written_.from;
    operation.receive_memory = operation.window == WindowKind::allocate ? Memory::host : written_.to;
    if (is_plain && operation.units != 0 && !call.is_atomic()) operation.units = units_for(operation, number);
    return operation;
  }

  // The programs go from short messages to long ones, as the cases do.
  int units_for(const Operation& operation, int number) const {
    const std::array<long, 6> counts{1, std::max(written_.count, 3L), 601, 2100, 17001, 300001};
    const long most =
        operation.has_derived_type() || operation.messages > 1 ? kMostElementsInPieces : kMostPlainElements;
    const long elements = std::min(counts.at(number * counts.size() / kPlainPrograms), most);
    return static_cast<int>((elements + operation.elements_in_unit() - 1) / operation.elements_in_unit());
  }

  const WrittenCase& written_;
  NamedValues values_;
  int ranks_;
  std::vector<const CallInfo*> calls_;
  Trigger wanted_;
  Random random_{1};
};

}  // namespace

std::vector<Program> lookalikes_of(const WrittenCase& written) {
  return LookalikeDrawer(written).draw_all();
}

}  // namespace gamut::program
