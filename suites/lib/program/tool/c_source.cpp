#include "suites/lib/program/tool/c_source.h"

#include "suites/lib/program/tool/expressions.h"
#include "suites/lib/program/tool/preamble.h"

namespace gamut::program {
namespace {

// A buffer of up to so many cells may be checked against a list of its values.
constexpr long kLongestList = 40;

// Without a failed check to go by, the last data that arrives is checked.
std::optional<Witness> last_result_of(const Script& script) {
  std::optional<Witness> witness;
  for (const Statement& statement : script.statements) {
    const auto* check = std::get_if<ExpectContents>(&statement.action);
    for (const Arrival& arrival : check != nullptr ? check->expectation.arrivals : std::vector<Arrival>()) {
      if (!arrival.sources.empty() && arrival.place.size() != 0 && statement.ranks[arrival.rank])
        witness = Witness{arrival.rank, check->buffer, arrival.place.cell(0)};
    }
  }
  return witness;
}

class Printer {
 public:
  Printer(const Program& program, const PrintOptions& options)
      : script_(script_of(program)),
        options_(options),
        witness_(options.witness ? options.witness : last_result_of(script_)) {
    for (int rank = 0; rank < script_.ranks; ++rank) everyone_.set(rank);
    for (const auto& [name, buffer] : script_.buffers)
      needs_.memory.insert(buffer.memory.begin(), buffer.memory.end());
    needs_.has_alarm = options.seconds != 0;
    const auto failed = options.witness ? script_.buffers.find(options.witness->name) : script_.buffers.end();
    needs_.copies_on_own_stream = failed != script_.buffers.end() && is_staged(failed->second);
  }

  std::string print() && {
    for (const Statement& statement : script_.statements)
      std::visit([&](const auto& action) { add(statement, action); }, statement.action);
    Names lines = preamble(script_, needs_);
    lines.emplace_back("int main(int argc, char **argv) {");
    for (const std::string& line : main_body()) lines.push_back("  " + line);
    return joined(lines, "\n") + "\n}\n";
  }

 private:
  struct Line {
    std::string condition;
    std::string text;
  };

  static bool is_staged(const BufferInfo& buffer) {
    return std::any_of(buffer.memory.begin(), buffer.memory.end(), lives_on_device);
  }
  static std::string bytes_of(const BufferInfo& buffer) {
    return std::to_string(buffer.cells) + " * sizeof(" + c_type_of(buffer.element) + ")";
  }
  std::string indexed(const std::string& name) const {
    return name + (script_.arrays.count(name) != 0 ? "[k]" : "");
  }

  void declare(const std::string& type, const std::string& name, const std::string& declarator) {
    if (declared_.insert(name).second) declarations_[type].push_back(declarator);
  }

  void declare_variable(const Value& value) {
    const auto array = script_.arrays.find(value.name);
    const std::string length = array == script_.arrays.end() ? "" : "[" + std::to_string(array->second) + "]";
    if (const auto buffer = script_.buffers.find(value.name); buffer != script_.buffers.end())
      return declare(c_type_of(buffer->second.element), value.name, "*" + value.name + length);
    if (value.type == "void *") return declare("void", value.name, "*" + value.name);
    const bool is_counter = length.empty() && (value.type == "int" || value.type == "MPI_Count");
    declare(value.type, value.name, value.name + length + (is_counter ? " = 0" : ""));
  }

  std::string items_of(const Value& list) {
    Names items;
    for (const Value& item : list.items) items.push_back(text_of(item));
    return "{" + joined(items, ", ") + "}";
  }

  std::string text_of(const Value& value) {
    switch (value.kind) {
      case Value::number:
        return std::to_string(value.count);
      case Value::variable:
        return indexed(value.name);
      case Value::address:
        if (value.name != kDone) declare_variable(value);
        return "&" + indexed(value.name);
      case Value::buffer:
        return indexed(value.name) + (value.count == 0 ? "" : " + " + std::to_string(value.count));
      case Value::list:
        return value.name.empty() ? "(" + value.type + "[])" + items_of(value) : value.name;
      case Value::file_name:
        return '"' + value.name + '"';
      default:
        return value.name;
    }
  }

  // A list that differs among the ranks becomes a table, with a row for each rank. Returns the list's index.
  std::string declare_list(const Call& call, std::size_t position, RankSet ranks) {
    Names rows(script_.ranks, "{0}");
    std::set<std::string> distinct;
    const Value* longest = nullptr;
    for (int rank = 0; rank < script_.ranks; ++rank) {
      if (!ranks[rank]) continue;
      const Value& value = call.arguments[rank][position];
      if (value.kind != Value::list || value.name.empty()) continue;
      distinct.insert(rows[rank] = items_of(value));
      if (longest == nullptr || value.items.size() > longest->items.size()) longest = &value;
    }
    if (longest == nullptr) return "";
    const std::string table =
        "[][" + std::to_string(longest->items.size()) + "] = {" + joined(rows, ", ") + "}";
    if (declared_.insert(longest->name).second)
      body_.push_back({"", longest->type + " " + longest->name +
                               (distinct.size() == 1 ? "[] = " + *distinct.begin() : table) + ";"});
    return distinct.size() == 1 ? "" : "[rank]";
  }

  void emit(const Statement& statement, const std::string& text) { emit(statement, statement.ranks, text); }
  void emit(const Statement& statement, RankSet ranks, const std::string& text) {
    const std::string loop = "for (int k = 0; k < " + std::to_string(statement.messages) + "; k++) ";
    body_.push_back({condition_for(ranks, everyone_), (statement.messages > 1 ? loop : "") + text});
  }

  bool witnesses(const Statement& statement, const std::string& name) const {
    return witness_ && witness_->name == name && statement.ranks[witness_->rank];
  }

  void add(const Statement& statement, const Call& call) {
    std::size_t first_rank = 0;
    while (!statement.ranks[first_rank]) ++first_rank;
    const Values& first = call.arguments[first_rank];
    if (call.serves_check && !witnesses(statement, first.back().name)) return;
    opens_file_ = opens_file_ || call.name == "MPI_File_open";
    Names arguments;
    for (std::size_t position = 0; position < first.size(); ++position) {
      const std::string row = declare_list(call, position, statement.ranks);
      Names texts(script_.ranks);
      for (int rank = 0; rank < script_.ranks; ++rank) {
        if (!statement.ranks[rank]) continue;
        const Value& value = call.arguments[rank][position];
        texts[rank] = text_of(value) + (value.kind == Value::list ? row : "");
      }
      arguments.push_back(by_rank(texts, statement.ranks));
    }
    const std::string loop = call.repeats_until_done ? "for (int done = 0; !done;) " : "";
    emit(statement, loop + call.name + "(" + joined(arguments, ", ") + ");");
  }

  // Returns the statement for each kind of memory that the buffer has, with the ranks that have it.
  template <typename Spell>
  std::map<std::string, RankSet> by_memory(const std::string& name, const Spell& spell) const {
    const BufferInfo& buffer = script_.buffers.at(name);
    std::map<std::string, RankSet> texts;
    for (int rank = 0; rank < script_.ranks; ++rank)
      texts[spell(buffer.memory[rank], indexed(name), bytes_of(buffer)) + ";"].set(rank);
    return texts;
  }

  // All ranks allocate, which is shorter than saying which of them need to.
  void add(const Statement& statement, const Allocate& allocate) {
    const BufferInfo& buffer = script_.buffers.at(allocate.buffer);
    const auto texts = by_memory(allocate.buffer, allocation_in_c);
    if (!is_staged(buffer) && texts.size() == 1 && buffer.memory[0] == Memory::host &&
        statement.messages == 1) {
      const std::string line = c_type_of(buffer.element) + " *" + texts.begin()->first;
      return buffer.life == Life::early ? before_init_.push_back(line) : body_.push_back({"", line});
    }
    declare_variable({Value::buffer, allocate.buffer});
    if (buffer.life == Life::early) return before_init_.push_back(texts.begin()->first);
    for (const auto& [text, ranks] : texts) emit(statement, ranks, text);
  }

  void add(const Statement& statement, const Release& release) {
    if (script_.buffers.at(release.buffer).life != Life::fresh) return;
    for (const auto& [text, ranks] : by_memory(release.buffer, release_in_c)) {
      if ((ranks & statement.ranks).any()) emit(statement, ranks & statement.ranks, text);
    }
  }

  // The CPU cannot reach a device's buffer, and works on a copy.
  std::string reachable(const std::string& name) {
    const BufferInfo& buffer = script_.buffers.at(name);
    if (!is_staged(buffer)) return indexed(name);
    std::string copy = name + "_on_host";
    declare("static " + c_type_of(buffer.element), copy, copy + "[" + std::to_string(buffer.cells) + "]");
    return copy;
  }

  std::string copying(const std::string& to, const std::string& from, const std::string& sized) const {
    const std::string arguments = "(" + to + ", " + from + ", sizeof " + sized;
    return needs_.copies_on_own_stream ? "copy" + arguments + ")"
                                       : "cudaMemcpy" + arguments + ", cudaMemcpyDefault)";
  }

  void emit_in_turn(const Statement& statement, RankSet ranks, const Names& texts) {
    if (statement.messages > 1 && texts.size() > 1)
      return emit(statement, ranks, "{ " + joined(texts, " ") + " }");
    for (const std::string& text : texts) emit(statement, ranks, text);
  }

  void add(const Statement& statement, const Fill& fill) {
    const BufferInfo& buffer = script_.buffers.at(fill.buffer);
    const std::string target = reachable(fill.buffer);
    Names texts{"for (int i = 0; i < " + std::to_string(buffer.cells) + "; i++) " + target +
                "[i] = " + fill.formula.in_c() + (statement.messages > 1 ? " + k;" : ";")};
    // cudaMemcpy may return before a copy from ordinary host memory has arrived.
    const char* wait = needs_.copies_on_own_stream ? ";" : ", cudaDeviceSynchronize();";
    if (is_staged(buffer)) texts.push_back(copying(indexed(fill.buffer), target, target) + wait);
    emit_in_turn(statement, statement.ranks, texts);
  }

  void add(const Statement& statement, const ExpectContents& expect) {
    if (!witnesses(statement, expect.buffer)) return;
    const BufferInfo& buffer = script_.buffers.at(expect.buffer);
    const auto cells = expected_cells(expect.expectation, buffer.element, buffer.cells, witness_->rank);
    if (!cells.at(witness_->cell).is_defined) return;
    const std::string found = reachable(expect.buffer);
    Names texts;
    if (is_staged(buffer)) texts.push_back(copying(found, indexed(expect.buffer), found) + ";");
    const auto check = [&](long length, const std::string& cell, std::string right) {
      if (statement.messages > 1) right = "(" + c_type_of(buffer.element) + ")(" + right + " + k)";
      const std::string loop = "for (int i = 0; i < " + std::to_string(length) + "; i++) ";
      texts.push_back((length > 1 ? loop : "") + "EXPECT(" + found + "[" + cell + "], " + right + ");");
    };
    const Progression run = progression_through(cells, witness_->cell);
    const auto arrived =
        std::count_if(cells.begin(), cells.end(), [](ExpectedCell cell) { return cell.has_arrived; });
    const bool is_all_defined =
        std::all_of(cells.begin(), cells.end(), [](ExpectedCell cell) { return cell.is_defined; });
    if (run.length < arrived && buffer.cells <= kLongestList && is_all_defined) {
      Names values;
      for (const ExpectedCell& cell : cells) values.push_back(std::to_string(cell.value));
      const std::string list = "right" + (lists_ == 0 ? "" : std::to_string(lists_ + 1));
      ++lists_;
      body_.push_back(
          {"", "const " + c_type_of(buffer.element) + " " + list + "[] = {" + joined(values, ", ") + "};"});
      check(buffer.cells, "i", list + "[i]");
    } else {
      check(run.length, linear_in_i(run.first_cell, run.length > 1 ? run.cell_step : 0),
            linear_in_i(run.first_value, run.value_step));
    }
    needs_.has_check = true;
    emit_in_turn(statement, only_witness(), texts);
  }

  void add(const Statement& statement, const ExpectValue& expect) {
    const std::string member = expect.member.empty() ? "" : "." + expect.member;
    if (!witnesses(statement, expect.variable + member)) return;
    needs_.has_check = true;
    emit(statement, only_witness(),
         "EXPECT(" + indexed(expect.variable) + member + ", " + text_of(expect.expected.at(witness_->rank)) +
             ");");
  }

  void add(const Statement& statement, const AccessFile& access) {
    const std::string file = '"' + access.file + '"';
    if (access.kind == AccessFile::remove) return emit(statement, "remove(" + file + ");");
    const bool writes = access.kind == AccessFile::write;
    if (!writes && !witnesses(statement, access.buffer)) return;
    emit(statement, "{ FILE *plain = fopen(" + file + (writes ? ", \"w\"); fwrite(" : ", \"r\"); fread(") +
                        access.buffer + ", 1, " + bytes_of(script_.buffers.at(access.buffer)) +
                        ", plain); fclose(plain); }");
  }

  RankSet only_witness() const { return RankSet().set(witness_->rank); }

  Names start_up() const {
    Names lines;
    for (const auto& [type, declarators] : declarations_)
      lines.push_back(type + " " + joined(declarators, ", ") + ";");
    const std::string start_cuda = "cudaSetDevice(" + gpu_in_c(options_.gpu_variable) + "), cudaFree(NULL);";
    const bool is_cuda_first = options_.starts_cuda_first || !before_init_.empty();
    if (needs_.uses_cuda() && is_cuda_first) lines.push_back(start_cuda);
    lines.insert(lines.end(), before_init_.begin(), before_init_.end());
    lines.insert(lines.end(), {"MPI_Init(&argc, &argv);", "MPI_Comm_rank(MPI_COMM_WORLD, &rank);"});
    if (needs_.uses_cuda() && !is_cuda_first) lines.push_back(start_cuda);
    if (options_.seconds != 0)
      lines.push_back("alarm(" + std::to_string(options_.seconds) + ");  // This ends a hang.");
    if (opens_file_) lines.emplace_back("MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);");
    return lines;
  }

  // Three or more lines with one condition share a block.
  Names main_body() const {
    Names lines = start_up();
    for (std::size_t first = 0, end = 0; first < body_.size(); first = end) {
      const std::string& condition = body_[first].condition;
      while (end < body_.size() && body_[end].condition == condition) ++end;
      const std::string guard = condition.empty() ? "" : "if (" + condition + ") ";
      const bool is_block = !condition.empty() && end - first >= 3;
      if (is_block) lines.push_back(guard + "{");
      for (std::size_t line = first; line < end; ++line)
        lines.push_back((is_block ? "  " : guard) + body_[line].text);
      if (is_block) lines.emplace_back("}");
    }
    lines.insert(lines.end(), {"MPI_Finalize();", needs_.has_check ? "return wrong != 0;" : "return 0;"});
    return lines;
  }

  Script script_;
  const PrintOptions& options_;
  std::optional<Witness> witness_;
  RankSet everyone_;
  Needs needs_;
  std::set<std::string> declared_;
  std::map<std::string, Names> declarations_{{"int", {"rank"}}};
  Names before_init_;
  std::vector<Line> body_;
  bool opens_file_ = false;
  int lists_ = 0;
};

}  // namespace

std::string c_source_of(const Program& program, const PrintOptions& options) {
  return Printer(program, options).print();
}

}  // namespace gamut::program
