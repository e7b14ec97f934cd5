// Calling MPI by name. One driver then serves a call in all its forms, with either size of count, and
// whatever version mpi.h declares: Open MPI 5 says 3.1, and has much of 4.0.
#pragma once

#include <dlfcn.h>

#include <cctype>

#include "suites/support/case.h"

namespace gamut {

// This argument is an int, or an MPI_Count in a `_c` call.
struct Count {
  template <typename Integer>
  explicit Count(Integer count) : value(static_cast<MPI_Count>(count)) {}
  MPI_Count value;
};

// This argument is an array of int, or of `Wide` in a `_c` call.
template <typename Wide>
struct Integers {
  // Some MPIs refuse a null array even if it is empty.
  Integers() {
    narrow.reserve(1);
    wide.reserve(1);
  }
  void add(std::size_t value) {
    narrow.push_back(static_cast<int>(value));
    wide.push_back(static_cast<Wide>(value));
  }

  std::vector<int> narrow;
  std::vector<Wide> wide;
};
using Counts = Integers<MPI_Count>;
using Displacements = Integers<MPI_Aint>;

enum class Form { blocking, nonblocking, persistent };
inline constexpr std::array kForms{Form::blocking, Form::nonblocking, Form::persistent};

// For the stem "Bcast", the result is MPI_Bcast, MPI_Ibcast or MPI_Bcast_init.
inline std::string call_name(std::string stem, Form form) {
  if (form != Form::nonblocking) return "MPI_" + stem + (form == Form::persistent ? "_init" : "");
  stem[0] = static_cast<char>(std::tolower(stem[0]));
  return "MPI_I" + stem;
}

// No prototype checks the arguments, so each must have exactly the type that the standard gives.
class Procedure {
 public:
  explicit Procedure(std::string name)
      : name_(std::move(name)), address_(dlsym(RTLD_DEFAULT, name_.c_str())) {
    if (address_ == nullptr) throw CannotJudge(name_ + " is looked up by name, which needs a shared libmpi");
  }

  bool is_large() const { return name_.compare(name_.size() - 2, 2, "_c") == 0; }

  template <typename... Arguments>
  void operator()(const Arguments&... arguments) const {
    throw_on_mpi_error(is_large() ? call(wide(arguments)...) : call(narrow(arguments)...), name_.c_str());
  }

 private:
  template <typename... Arguments>
  int call(Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(address_)(arguments...);
  }

  // clang-format off
  template <typename T> static T narrow(T argument) { return argument; }
  template <typename T> static T wide(T argument) { return argument; }
  static int narrow(Count count) { return static_cast<int>(count.value); }
  static MPI_Count wide(Count count) { return count.value; }
  template <typename T> static const int* narrow(const Integers<T>& array) { return array.narrow.data(); }
  template <typename T> static const T* wide(const Integers<T>& array) { return array.wide.data(); }
  // clang-format on

  std::string name_;
  void* address_;
};

}  // namespace gamut
