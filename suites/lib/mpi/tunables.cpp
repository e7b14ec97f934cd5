#include "suites/lib/mpi/tunables.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <sstream>
#include <vector>

#include "suites/support/protocol.h"

namespace gamut {
namespace {

using Tunables = std::map<std::string, Tunable>;

constexpr int kLongestTunableText = 4096;

// MPI_T returns each text through a buffer and its length.
struct TunableText {
  std::vector<char> buffer = std::vector<char>(kLongestTunableText + 1);
  int length = kLongestTunableText;

  std::string text() const { return buffer.data(); }
};

bool is_asked_for(const std::string& name, const std::string& globs) {
  std::istringstream list(globs);
  for (std::string glob; std::getline(list, glob, ',');) {
    if (fnmatch(glob.c_str(), name.c_str(), 0) == 0) return true;
  }
  return false;
}

template <typename Number>
std::string spelled_as(const std::vector<char>& bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), sizeof(number));
  return std::to_string(number);
}

std::optional<std::string> control_value(int index, MPI_Datatype type) {
  MPI_T_cvar_handle handle{};
  int count = 0;
  if (PMPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) != MPI_SUCCESS) return std::nullopt;
  std::vector<char> bytes(sizeof(long long) * count + kLongestTunableText);
  const int status = PMPI_T_cvar_read(handle, bytes.data());
  PMPI_T_cvar_handle_free(&handle);
  if (status != MPI_SUCCESS) return std::nullopt;
  if (type == MPI_CHAR) return bytes.data();
  if (type == MPI_DOUBLE) return spelled_as<double>(bytes);
  int size = 0;
  PMPI_Type_size(type, &size);
  if (size == sizeof(char)) return spelled_as<unsigned char>(bytes);
  return size == sizeof(int) ? spelled_as<int>(bytes) : spelled_as<long long>(bytes);
}

std::string named_values(MPI_T_enum names) {
  int count = 0;
  TunableText title;
  if (names == MPI_T_ENUM_NULL ||
      PMPI_T_enum_get_info(names, &count, title.buffer.data(), &title.length) != MPI_SUCCESS)
    return "";
  std::string list;
  for (int index = 0; index < count; ++index) {
    int value = 0;
    TunableText name;
    if (PMPI_T_enum_get_item(names, index, &value, name.buffer.data(), &name.length) == MPI_SUCCESS)
      list += (list.empty() ? "" : ",") + std::to_string(value) + "=" + name.text();
  }
  return list;
}

void add_control_variables(const std::string& globs, Tunables& tunables) {
  // Open MPI takes the level that MPI_T is given for the level of the whole library.
  int level = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&level);
  if (PMPI_T_init_thread(level, &level) != MPI_SUCCESS) return;
  int count = 0;
  PMPI_T_cvar_get_num(&count);
  for (int index = 0; index < count; ++index) {
    TunableText name;
    TunableText description;
    int verbosity = 0;
    int binding = 0;
    int scope = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_T_enum names = MPI_T_ENUM_NULL;
    // This fails for the variables of a component that the MPI has unloaded.
    const int status =
        PMPI_T_cvar_get_info(index, name.buffer.data(), &name.length, &verbosity, &type, &names,
                             description.buffer.data(), &description.length, &binding, &scope);
    if (status != MPI_SUCCESS || binding != MPI_T_BIND_NO_OBJECT || !is_asked_for(name.text(), globs))
      continue;
    if (const auto value = control_value(index, type))
      tunables[name.text()] = {*value, named_values(names), description.text()};
  }
  // MPICH 4 would free the text of its variables here and go on using it, so only Open MPI is told.
#ifdef OPEN_MPI
  PMPI_T_finalize();
#endif
}

// Returns what `ucx_info -c` would print for the UCX that this process has loaded.
std::string ucx_configuration() {
  void* library = dlopen("libucs.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return "";
  // Older releases of UCX lack the last argument, which is a filter, and ignore it.
  using Print = void (*)(FILE*, const char* prefix, int flags, void* tables, const char*);
  const auto print = reinterpret_cast<Print>(dlsym(library, "ucs_config_parser_print_all_opts"));
  void* tables = dlsym(library, "ucs_config_global_list");
  char* text = nullptr;
  std::size_t size = 0;
  if (FILE* stream = print != nullptr && tables != nullptr ? open_memstream(&text, &size) : nullptr) {
    constexpr int kPrintValues = 1;
    print(stream, "UCX_", kPrintValues, tables, nullptr);
    std::fclose(stream);
  }
  std::string configuration = text != nullptr ? text : "";
  std::free(text);
  dlclose(library);
  return configuration;
}

void add_ucx_variables(const std::string& globs, Tunables& tunables) {
  std::istringstream lines(ucx_configuration());
  for (std::string line; std::getline(lines, line);) {
    const std::size_t sign = line.find('=');
    if (sign != std::string::npos && is_asked_for(line.substr(0, sign), globs))
      tunables[line.substr(0, sign)] = {line.substr(sign + 1)};
  }
}

int nodes_that_the_mpi_sees() {
  MPI_Comm node = MPI_COMM_NULL;
  PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int rank = 0;
  PMPI_Comm_rank(node, &rank);
  PMPI_Comm_free(&node);
  const int leads = static_cast<int>(rank == 0);
  int nodes = 0;
  PMPI_Allreduce(&leads, &nodes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return nodes;
}

}  // namespace

std::map<std::string, Tunable> tunables_named_in(const char* variable) {
  const char* globs = std::getenv(variable);
  Tunables tunables;
  if (globs == nullptr) return tunables;
  add_control_variables(globs, tunables);
  if (std::strstr(globs, "UCX_") != nullptr) add_ucx_variables(globs, tunables);
  if (is_asked_for(protocol::kNodesSeen, globs))
    tunables[protocol::kNodesSeen] = {std::to_string(nodes_that_the_mpi_sees())};
  return tunables;
}

}  // namespace gamut
