#include "suites/generated/interpreter.h"

#include <unistd.h>

#include <cstring>
#include <deque>
#include <fstream>

#include "kernels/launch.h"
#include "suites/generated/words.h"
#include "suites/lib/mpi/shared_folder.h"
#include "suites/lib/process/core_sharing.h"
#include "suites/lib/program/features.h"
#include "suites/lib/program/findings.h"

namespace gamut {
namespace {

using program::Value;

class Interpreter {
 public:
  Interpreter(Case& c, const program::Program& program, EarlyMemory& early, FailureNote note)
      : c_(c),
        program_(program),
        script_(program::script_of(program)),
        early_(early),
        note_(std::move(note)) {}

  bool run() {
    name_files();
    for (const program::Statement& statement : script_.statements) {
      if (!statement.ranks[c_.rank()]) continue;
      enter_operation(statement.operation);
      for (message_ = 0; message_ < statement.messages; ++message_)
        std::visit([&](const auto& action) { execute(action); }, statement.action);
      c_.progress();
    }
    return has_passed_;
  }

 private:
  union Variable {
    Word word = 0;
    int integer;
    MPI_Status status;
    MPI_Win window;
  };
  using Key = std::pair<std::string, int>;

  // Launches may share a folder, so the names of their files have to differ.
  void name_files() {
    const auto uses_file = [](const program::Operation& each) {
      return each.info().family == program::CallFamily::file;
    };
    if (std::none_of(program_.operations.begin(), program_.operations.end(), uses_file)) return;
    require_shared_folder(c_);
    std::uint64_t number = c_.background().word(getpid());
    REQUIRE_MPI(PMPI_Bcast(&number, 1, MPI_UINT64_T, 0, c_.comm()));
    file_prefix_ = "gamut-io-" + std::to_string(number) + "-";
  }

  void enter_operation(int index) {
    if (index < 0 || &program_.operations[index] == operation_) return;
    operation_ = &program_.operations[index];
    const std::string element = program::mpi_type_of(operation_->element);
    c_.testing({operation_->call,
                operation_->has_derived_type() ? element + " in a derived datatype" : element,
                operation_->bytes() / program::size_of(operation_->element),
                program::notable_features(*operation_, program_.ranks)});
  }

  Key key_of(const std::string& name) const { return {name, script_.arrays.count(name) != 0 ? message_ : 0}; }
  Variable& variable(const std::string& name) { return variables_[key_of(name)]; }

  // An array lives as long as the program, because a call may still be under way when it returns.
  Word store(const Value& list) {
    const std::size_t size = size_of_c_type(list.type);
    Bytes& bytes = arrays_.emplace_back(size * list.items.size());
    for (std::size_t index = 0; index < list.items.size(); ++index) {
      const Word item = word(list.items[index]);
      const auto narrow = static_cast<int>(item);
      std::memcpy(&bytes[index * size], size == sizeof narrow ? static_cast<const void*>(&narrow) : &item,
                  size);
    }
    return word_of(bytes.data());
  }

  Word word(const Value& value) {
    switch (value.kind) {
      case Value::number:
        return value.count;
      case Value::constant:
        return value.name == "MPI_COMM_WORLD" ? word_of(c_.comm()) : constant_named(value.name);
      case Value::variable:
        return size_of_c_type(value.type) == sizeof(int) ? variable(value.name).integer
                                                         : variable(value.name).word;
      case Value::address:
        return word_of(&variable(value.name));
      case Value::buffer:
        return variable(value.name).word +
               value.count * program::size_of(script_.buffers.at(value.name).element);
      case Value::list:
        return store(value);
      case Value::file_name:
        return word_of(file_names_.emplace_back(file_prefix_ + value.name).c_str());
      default:
        return address_for(script_.functions.at(value.name));
    }
  }

  void execute(const program::Call& call) {
    const program::Values& arguments = call.arguments[c_.rank()];
    Words words{};
    for (std::size_t index = 0; index < arguments.size(); ++index) words.at(index) = word(arguments[index]);
    call_with_words(call.name, words);
    for (unsigned looks = 1; call.repeats_until_done && variable(program::kDone).integer == 0; ++looks) {
      let_others_run(looks, {}, is_short_of_cores_);
      call_with_words(call.name, words);
    }
    const Value& last = arguments.back();
    if (last.kind == Value::address && last.type == "MPI_Win" && call.name != "MPI_Win_free")
      REQUIRE_MPI(PMPI_Win_set_errhandler(variable(last.name).window, MPI_ERRORS_RETURN));
  }

  void execute(const program::Allocate& allocate) {
    const program::BufferInfo& info = script_.buffers.at(allocate.buffer);
    std::shared_ptr<std::uint8_t>& buffer = buffers_[key_of(allocate.buffer)];
    buffer = buffer_for(c_, early_, info.life, info.memory[c_.rank()], bytes_of(info));
    variable(allocate.buffer).word = word_of(buffer.get());
  }

  void execute(const program::Release& release) { buffers_.erase(key_of(release.buffer)); }

  static std::size_t bytes_of(const program::BufferInfo& info) {
    return info.cells * program::size_of(info.element);
  }
  Span span_of(const std::string& buffer) {
    return {reinterpret_cast<std::uint8_t*>(variable(buffer).word), bytes_of(script_.buffers.at(buffer))};
  }

  void execute(const program::Fill& fill) {
    const program::BufferInfo& info = script_.buffers.at(fill.buffer);
    const Bytes bytes = program::filled(fill.formula, info.element, info.cells, c_.rank(), message_);
    upload(bytes.data(), span_of(fill.buffer), info.memory[c_.rank()]);
  }

  void execute(const program::ExpectContents& expect) {
    const program::BufferInfo& info = script_.buffers.at(expect.buffer);
    Bytes found(bytes_of(info));
    download(span_of(expect.buffer), info.memory[c_.rank()], found.data());
    const auto expected =
        program::expected_cells(expect.expectation, info.element, info.cells, c_.rank(), message_);
    if (const auto wrong = program::wrong_cells(expected, info.element, found))
      ADD_WRONG_DATA() << program::wrong_contents_text(expect.buffer, *wrong, info.cells) << note_failure();
  }

  void execute(const program::ExpectValue& expect) {
    const Variable& held = variable(expect.variable);
    int found = held.integer;
    if (!expect.member.empty())
      found = expect.member == "MPI_SOURCE" ? held.status.MPI_SOURCE : held.status.MPI_TAG;
    const Word expected = word(expect.expected.at(c_.rank()));
    const std::string name = expect.variable + (expect.member.empty() ? "" : "." + expect.member);
    if (found != expected)
      ADD_WRONG_STATUS() << program::wrong_value_text(name, found, expected) << note_failure();
  }

  void execute(const program::AccessFile& access) {
    const std::string path = file_prefix_ + access.file;
    if (access.kind == program::AccessFile::remove) {
      std::remove(path.c_str());
      return;
    }
    const Span span = span_of(access.buffer);
    auto* data = reinterpret_cast<char*>(span.data);
    const auto size = static_cast<std::streamsize>(span.size);
    if (access.kind == program::AccessFile::read) {
      std::ifstream(path, std::ios::binary).read(data, size);
    } else if (!std::ofstream(path, std::ios::binary).write(data, size).flush()) {
      throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
    }
  }

  std::string note_failure() {
    has_passed_ = false;
    return note_(*operation_);
  }

  Case& c_;
  const program::Program& program_;
  program::Script script_;
  EarlyMemory& early_;
  FailureNote note_;
  bool is_short_of_cores_ = has_more_ranks_than_cores(c_.size());
  const program::Operation* operation_ = nullptr;
  int message_ = 0;
  bool has_passed_ = true;
  std::string file_prefix_;
  std::map<Key, Variable> variables_;
  std::map<Key, std::shared_ptr<std::uint8_t>> buffers_;
  std::deque<Bytes> arrays_;
  std::deque<std::string> file_names_;
};

}  // namespace

bool run_program(Case& c, const program::Program& program, EarlyMemory& early, const FailureNote& note) {
  auto interpreter = std::make_shared<Interpreter>(c, program, early, note);
  try {
    return interpreter->run();
  } catch (const std::exception&) {
    // Calls may still be under way, on the interpreter's buffers and arrays.
    c.keep_until_finalize(interpreter);
    throw;
  }
}

}  // namespace gamut
