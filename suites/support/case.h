// What the body of a case works with.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <array>
#include <stdexcept>
#include <string>

#include "kernels/buffer.h"
#include "suites/lib/runner/reporter.h"
#include "suites/support/catalog.h"
#include "suites/support/failure_kinds.h"
#include "suites/support/workspace.h"

namespace gamut {

// The cases of one launch share this state.
struct LaunchState {
  DeviceKind device = DeviceKind::none;
  Workspace workspace;
  std::vector<std::shared_ptr<void>> kept;
  std::function<void()> before_finalize;
  std::function<void()> after_finalize;
  int exit_status = 0;
};

// Throwing this on every rank makes the case `blocked`.
class CannotJudge : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Case {
 public:
  Case(const std::string& name, MPI_Comm comm, Reporter& reporter, LaunchState& launch)
      : comm_(comm), reporter_(reporter), launch_(launch) {
    for (const char c : name) number_ = number_ * 31 + static_cast<unsigned char>(c);
    number_ +=
        reporter.earlier_runs();  // What an earlier run has left behind must not pass for this run's data.
    PMPI_Comm_rank(comm, &rank_);
    PMPI_Comm_size(comm, &size_);
  }

  // The communicator is named after the case. Its error handler is MPI_ERRORS_RETURN.
  MPI_Comm comm() const { return comm_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  // In a soak, the case has run so many times before in this launch.
  unsigned earlier_runs() const { return reporter_.earlier_runs(); }
  DeviceKind device() const { return launch_.device; }
  // Returns the same case on another communicator.
  Case over(MPI_Comm comm) const {
    Case other = *this;
    other.comm_ = comm;
    PMPI_Comm_rank(comm, &other.rank_);
    PMPI_Comm_size(comm, &other.size_);
    return other;
  }

  // The pattern differs with the case, the sender and the message.
  Pattern pattern(int sender, int message) const {
    // A pattern has room for only so many senders, so the higher ranks of a large job count as other cases.
    constexpr int kSendersInPattern = 256;
    return {number_ + sender / kSendersInPattern, static_cast<std::uint64_t>(sender),
            static_cast<std::uint64_t>(message)};
  }

  // Returns a pattern for the holes of a buffer. Each call gives another, so that a copied hole is noticed.
  Pattern background() { return pattern(rank_, backgrounds_++).guard(); }

  // Returns a buffer that earlier cases may have used.
  std::shared_ptr<Buffer> borrow(Memory memory, std::size_t size) {
    return launch_.workspace.lend(memory, size);
  }
  // A case that ends by an exception uses this for memory that its unfinished calls may still touch.
  void keep_until_finalize(std::shared_ptr<void> memory) { launch_.kept.push_back(std::move(memory)); }
  // The action runs before MPI_Finalize, to release something that the cases of a launch share.
  void before_finalize(std::function<void()> action) { launch_.before_finalize = std::move(action); }
  // Only a case with a launch to itself may use this. The case fails if the action throws.
  void after_finalize(std::function<void()> action) { launch_.after_finalize = std::move(action); }
  void exit_with(int status) { launch_.exit_status = status; }

  // These give the arguments of the next MPI call, which are reported with any failure that follows.
  void testing(const std::string& datatype, std::size_t count, const std::string& operation = "") {
    reporter_.testing({"", datatype, static_cast<std::int64_t>(count), operation});
  }
  void testing(protocol::MpiCall call) { reporter_.testing(std::move(call)); }
  void testing_bytes(std::size_t count) { testing("MPI_BYTE", count); }

  // A case that goes too long without calling this is taken to hang.
  void progress() { reporter_.progress(); }
  // Marks the case `unsupported` for a reason that only its body can find. The body must then return on every
  // rank.
  void unsupported(const std::string& reason) {
    reporter_.skipped({Skip::unsupported, reason});
    GTEST_SKIP() << reason;
  }
  void record(const std::string& metric, double value) { reporter_.metric(metric, value); }
  // Adds to the result's `facts`. The fact named "summary" is also printed.
  void state(const std::string& fact, const std::string& text) { reporter_.fact(fact, text); }
  // A case with `verify` calls this before it writes. `verify` then runs however the job ends.
  void will_write(const std::string& file) { reporter_.output(file); }

 private:
  MPI_Comm comm_;
  Reporter& reporter_;
  LaunchState& launch_;
  int backgrounds_ = 0;
  std::uint64_t number_ = 0;
  int rank_ = 0;
  int size_ = 0;
};

inline std::string mpi_error_text(int code) {
  // MPICH 4.3.2 writes past the limit if its stack of errors is deep.
  std::array<char, std::size_t{16} * MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  PMPI_Error_string(code, text.data(), &length);
  return text.data();
}

inline void throw_on_mpi_error(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  const std::string spelled = call;
  throw std::runtime_error(spelled.substr(0, spelled.find('(')) +
                           " returned an error: " + mpi_error_text(code));
}

inline std::string datatype_name(MPI_Datatype type) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  PMPI_Type_get_name(type, name.data(), &length);
  return length != 0 ? name.data() : "a derived datatype";
}

// Says whether `holds` is true on any rank. This call is collective.
inline bool on_any_rank(Case& c, bool holds) {
  int any = static_cast<int>(holds);
  throw_on_mpi_error(PMPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_LOR, c.comm()), "MPI_Allreduce");
  return any != 0;
}

// A case with Start::threads calls this. If the answer is false, the case has been marked `unsupported`.
inline bool has_thread_multiple(Case& c) {
  int provided = 0;
  PMPI_Query_thread(&provided);
  if (provided < MPI_THREAD_MULTIPLE) c.unsupported("this MPI does not provide MPI_THREAD_MULTIPLE");
  return provided >= MPI_THREAD_MULTIPLE;
}

// Says what is wrong with the status of a receive, or returns "".
inline std::string status_mismatch(const MPI_Status& status, int source, int tag, int bytes) {
  int count = 0;
  throw_on_mpi_error(MPI_Get_count(&status, MPI_BYTE, &count), "MPI_Get_count");
  const auto spell = [](int from, int with_tag, int size) {
    return std::to_string(size) + " bytes from rank " + std::to_string(from) + " with tag " +
           std::to_string(with_tag);
  };
  if (status.MPI_SOURCE == source && status.MPI_TAG == tag && count == bytes) return "";
  return "the status says " + spell(status.MPI_SOURCE, status.MPI_TAG, count) + ", not " +
         spell(source, tag, bytes);
}

}  // namespace gamut

// Ends the case on this rank, from any depth, if the call returns an error.
#define REQUIRE_MPI(call) ::gamut::throw_on_mpi_error((call), #call)

// These carry on after a failure, so that no peer is left waiting. Context can be added with <<.
#define EXPECT_HOLDS(buffer, pattern)                                      \
  if (const auto gamut_wrong = (buffer).mismatch(pattern); !gamut_wrong) { \
  } else                                                                   \
    ADD_WRONG_DATA() << *gamut_wrong

#define EXPECT_STATUS(status, source, tag, bytes)                                                           \
  if (const auto gamut_wrong = ::gamut::status_mismatch(status, source, tag, bytes); gamut_wrong.empty()) { \
  } else                                                                                                    \
    ADD_WRONG_STATUS() << gamut_wrong
