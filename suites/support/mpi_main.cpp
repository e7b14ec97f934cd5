// The main of every suite. It calls MPI through PMPI wherever the call is not what a case tests, so that
// tools which intercept MPI see only the cases' traffic.
#include <dlfcn.h>

#include <iostream>
#include <thread>

#include "suites/support/case.h"
#include "suites/support/runner.h"

namespace gamut {
namespace {

class MpiWorld : public World {
 public:
  Facts initialize(int& argc, char**& argv) override {
    int provided = 0;  // funneled, because of the thread that watches the harness
    REQUIRE_MPI(MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided));
    Facts facts;
    PMPI_Comm_rank(MPI_COMM_WORLD, &facts.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &facts.size);
    rank_ = facts.rank;

    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
    int length = 0;
    PMPI_Get_library_version(version.data(), &length);
    facts.library_version = version.data();
    if (const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"))) {
      facts.claims_cuda = query() != 0;
    }
    return facts;
  }

  void finalize() override { REQUIRE_MPI(MPI_Finalize()); }

  unsigned combine(unsigned flags, std::optional<std::chrono::seconds> patience) override {
    const auto start = std::chrono::steady_clock::now();
    unsigned combined = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI_Iallreduce(&flags, &combined, 1, MPI_UNSIGNED, MPI_BOR, MPI_COMM_WORLD, &request);
    for (int done = 0; PMPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
      if (patience && std::chrono::steady_clock::now() - start > *patience) {
        std::cerr << "rank " << rank_ << " gave up on this case, and its peers are still waiting for it\n";
        PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
      }
      std::this_thread::yield();
    }
    return combined;
  }

  void run(const CaseDefinition& definition, Reporter& reporter) override {
    MPI_Comm comm = MPI_COMM_NULL;
    PMPI_Comm_split(MPI_COMM_WORLD, rank_ < definition.ranks.count ? 0 : MPI_UNDEFINED, rank_, &comm);
    if (comm == MPI_COMM_NULL) return;
    PMPI_Comm_set_name(comm, definition.name.c_str());
    PMPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    try {
      Case c(definition.name, comm, reporter);
      definition.body(c);
    } catch (const std::exception& error) {
      // The communicator stays: freeing it is collective, and the peers may never get there.
      GTEST_FAIL_AT(nullptr, -1) << error.what();
    }
    PMPI_Comm_free(&comm);
  }

 private:
  int rank_ = 0;
};

}  // namespace
}  // namespace gamut

int main(int argc, char** argv) {
  gamut::Catalog catalog;
  gamut::define_cases(catalog);
  gamut::MpiWorld world;
  return gamut::run_suite(argc, argv, catalog, world);
}
