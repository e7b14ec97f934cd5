// A script is a program spelled out as single statements. The suite `generated` runs a script, and
// c_source.h prints the same script, so the two cannot drift apart.
#pragma once

#include <bitset>
#include <map>
#include <variant>

#include "suites/lib/program/contents.h"

namespace gamut::program {

using RankSet = std::bitset<kMostProgramRanks>;

// One argument of a call, on one rank.
struct Value {
  enum Kind {
    number,
    constant,  // `name` is spelled as in mpi.h.
    variable,
    address,  // The call writes to this variable or buffer pointer, whose C type is `type`.
    buffer,   // `count` is an offset in cells.
    list,     // The array has `items` of the C type `type`. If it has a name, it outlives the call.
    file_name,
    function,
  };

  Value(long value = 0) : count(value) {}
  Value(Kind of_kind, std::string its_name, std::string c_type = "", long offset = 0)
      : kind(of_kind), name(std::move(its_name)), type(std::move(c_type)), count(offset) {}

  Kind kind = number;
  std::string name;
  std::string type;
  long count = 0;
  std::vector<Value> items;
};
using Values = std::vector<Value>;

// A pointer that no call may follow.
constexpr const char* kWildPointer = "(void *)8";
constexpr const char* kNativeFormat = "\"native\"";
// A call that is repeated writes to this variable.
constexpr const char* kDone = "done";

struct Call {
  std::string name;
  std::vector<Values> arguments;  // The index is the rank.
  bool repeats_until_done = false;
  bool serves_check = false;  // Only a later ExpectValue needs the call.
};

struct Allocate {
  std::string buffer;
};
struct Release {
  std::string buffer;
};
struct Fill {
  std::string buffer;
  Formula formula;
};
struct ExpectContents {
  std::string buffer;
  Expectation expectation;
};

// Checks an int variable, or a member of a status.
struct ExpectValue {
  std::string variable;
  std::string member;
  Values expected;  // The index is the rank.
};

// Moves a whole buffer to or from a file without MPI.
struct AccessFile {
  enum Kind { write, read, remove } kind;
  std::string file;
  std::string buffer;
};

struct Statement {
  RankSet ranks;
  std::variant<Call, Allocate, Release, Fill, ExpectContents, ExpectValue, AccessFile> action;
  int operation = -1;  // This is an index into the program's operations, unless it is negative.
  int messages = 1;    // The statement runs once for each message, on that message's variables and buffers.
};

struct BufferInfo {
  Element element;
  long cells;
  std::vector<Memory> memory;  // The index is the rank.
  Life life;
};

struct UserFunction {
  std::shared_ptr<const Layout> layout;
  Element element;
  Combiner combiner;
};

struct Script {
  int ranks = 1;
  std::map<std::string, BufferInfo> buffers;
  std::map<std::string, UserFunction> functions;
  std::map<std::string, int> arrays;  // These variables and buffers exist once for each of so many messages.
  std::vector<Statement> statements;
};

Script script_of(const Program& program);

std::string mpi_type_of(Element element);

}  // namespace gamut::program
