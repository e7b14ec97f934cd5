#include "suites/generated/words.h"

#include <dlfcn.h>

#include <map>
#include <tuple>

namespace gamut {
namespace {

constexpr std::size_t kFunctionSlots = 16;

std::array<program::UserFunction, kFunctionSlots>& function_slots() {
  static std::array<program::UserFunction, kFunctionSlots> slots;
  return slots;
}

template <std::size_t Slot>
void combine_in_slot(void* in, void* in_out, int* count, MPI_Datatype* /*type*/) {
  const program::UserFunction& function = function_slots()[Slot];
  program::combine_instances(*function.layout, function.element, function.combiner, in, in_out, *count);
}

template <std::size_t... Slots>
std::array<MPI_User_function*, kFunctionSlots> slot_functions(std::index_sequence<Slots...> /*unused*/) {
  return {combine_in_slot<Slots>...};
}

}  // namespace

Word constant_named(const std::string& name) {
#define NAMED(constant) \
  { #constant, word_of(constant) }
  // clang-format off
  static const std::map<std::string, Word> constants{
      {"NULL", 0}, {program::kWildPointer, 8}, {program::kNativeFormat, word_of("native")},
      NAMED(MPI_COMM_SELF), NAMED(MPI_INFO_NULL), NAMED(MPI_DATATYPE_NULL), NAMED(MPI_IN_PLACE),
      NAMED(MPI_ROOT), NAMED(MPI_PROC_NULL), NAMED(MPI_ANY_SOURCE), NAMED(MPI_ANY_TAG), NAMED(MPI_UNDEFINED),
      NAMED(MPI_UNWEIGHTED), NAMED(MPI_STATUS_IGNORE), NAMED(MPI_STATUSES_IGNORE),
      NAMED(MPI_INT), NAMED(MPI_SIGNED_CHAR), NAMED(MPI_SHORT), NAMED(MPI_UNSIGNED), NAMED(MPI_LONG),
      NAMED(MPI_UNSIGNED_LONG), NAMED(MPI_DOUBLE), NAMED(MPI_OFFSET), NAMED(MPI_AINT),
      NAMED(MPI_SUM), NAMED(MPI_MAX), NAMED(MPI_MIN), NAMED(MPI_PROD), NAMED(MPI_LAND), NAMED(MPI_LOR),
      NAMED(MPI_LXOR), NAMED(MPI_BAND), NAMED(MPI_BOR), NAMED(MPI_BXOR), NAMED(MPI_REPLACE), NAMED(MPI_NO_OP),
      NAMED(MPI_ORDER_C), NAMED(MPI_ORDER_FORTRAN), NAMED(MPI_DISTRIBUTE_NONE), NAMED(MPI_DISTRIBUTE_BLOCK),
      NAMED(MPI_DISTRIBUTE_CYCLIC), NAMED(MPI_DISTRIBUTE_DFLT_DARG),
      NAMED(MPI_LOCK_SHARED), NAMED(MPI_LOCK_EXCLUSIVE),
      NAMED(MPI_MODE_RDONLY), NAMED(MPI_MODE_RDWR), NAMED(MPI_SEEK_SET)};
  // clang-format on
#undef NAMED
  return constants.at(name);
}

std::size_t size_of_c_type(const std::string& type) {
  if (type == "int") return sizeof(int);
  const bool is_word = type == "MPI_Aint" || type == "MPI_Count" || type == "MPI_File";
  // An MPI's other handles are either all integers or all pointers.
  return is_word ? sizeof(Word) : sizeof(MPI_Datatype);  // NOLINT(bugprone-sizeof-expression)
}

void call_with_words(const std::string& name, const Words& words) {
  static std::map<std::string, void*> addresses;
  void*& address = addresses[name];
  if (address == nullptr) address = dlsym(RTLD_DEFAULT, name.c_str());
  if (address == nullptr) throw CannotJudge(name + " is looked up by name, which needs a shared libmpi");
  const auto call = [&](auto... each) {
    return reinterpret_cast<int (*)(decltype(each)...)>(address)(each...);
  };
  throw_on_mpi_error(std::apply(call, words), name.c_str());
}

Word address_for(const program::UserFunction& function) {
  static std::size_t used = 0;
  const std::size_t slot = used++ % kFunctionSlots;
  function_slots()[slot] = function;
  return word_of(slot_functions(std::make_index_sequence<kFunctionSlots>())[slot]);
}

}  // namespace gamut
