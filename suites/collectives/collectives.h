// What the families of collective cases share. In a case named a_to_b, send buffers are of kind a and receive
// buffers of kind b.
#pragma once

#include <vector>

#include "suites/lib/mpi/owned.h"
#include "suites/lib/mpi/procedure.h"
#include "suites/support/mirror.h"

namespace gamut {

enum class Topology { none, inter, ring, line, flat_torus, graph, dist_graph };

// One way to use a collective.
struct Variant {
  std::string name;
  Reach reach;
  Ranks ranks{3};
  Topology topology = Topology::none;
  bool in_place = false;
  bool strided = false;        // The two sides have different layouts.
  bool nulls_ignored = false;  // Each rank passes null for the arguments that do not matter on it.
  bool frees_handles = false;  // The datatypes or the operation are freed before the call completes.
  bool every_root = false;
  bool spreads_roots = false;  // The steps take roots from the first rank to the last.
  std::vector<std::size_t> counts{0, 1, 7, 300, 2100, 9001, 40001};

  // Unless the variant wants every root, the roots take turns from step to step.
  std::vector<int> roots(std::size_t step) const;
};

// On a device, each block of a layout with holes costs a copy of its own, so such layouts are kept short.
constexpr std::size_t kMostWithHoles = 9001;

// These list the variants of a collective without a topology, and of one with a topology.
std::vector<Variant> dense_variants(Form form, bool has_in_place, bool has_inter, Level first);
std::vector<Variant> neighbour_variants(Form form);
// Adds the variants that pass null for what is significant only at the root, or only in the other group.
void add_null_variants(std::vector<Variant>& variants);
// Adds a variant that frees its handles early, unless the form is blocking.
void add_freeing_variant(std::vector<Variant>& variants, const std::string& name, Form form);

// The communicator of a variant, and who is in it. Ranks are those of the case's own communicator.
class Group {
 public:
  struct Neighbour {
    int rank;  // It may be MPI_PROC_NULL.
    int slot;  // The data comes from this slot of that rank's send buffer.
  };

  Group(Case& c, Topology topology);

  MPI_Comm comm() const { return comm_.get(); }
  bool is_inter() const { return peers != own; }
  // Returns what this rank passes as the argument `root`.
  int root_argument(int root) const;
  bool is_peer(int rank) const;

  std::vector<int> own;    // These ranks are this rank's group.
  std::vector<int> peers;  // These are the same ranks, or the remote group of an intercommunicator.
  int index = 0;           // This is the rank's position in its group.
  std::vector<Neighbour> sources;
  int destinations = 0;

 private:
  void make_cartesian(Case& c, const std::vector<int>& sizes, const std::vector<int>& periodic);
  void make_graph(Case& c);
  void make_dist_graph(Case& c);

  Owned<MPI_Comm> comm_{MPI_Comm_free};
};

// A call in one of its forms. A persistent one is set up before the buffers hold anything, and started twice.
struct Collective {
  // The arguments are those before the communicator.
  template <typename... Arguments>
  void operator()(const Arguments&... arguments) const {
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == Form::persistent) call(arguments..., comm, MPI_INFO_NULL, &request);
    for (int start = 0; start < (form == Form::persistent ? 2 : 1); ++start) {
      load(start);
      if (form == Form::blocking) call(arguments..., comm);
      if (form == Form::nonblocking) call(arguments..., comm, &request);
      if (start == 0 && after_call) after_call();
      if (form == Form::persistent) REQUIRE_MPI(MPI_Start(&request));
      if (form != Form::blocking) REQUIRE_MPI(MPI_Wait(&request, MPI_STATUS_IGNORE));
      check();
    }
    if (form == Form::persistent) REQUIRE_MPI(MPI_Request_free(&request));
  }

  const Procedure& call;
  Form form;
  MPI_Comm comm;
  std::function<void(int start)> load;
  std::function<void()> check;
  std::function<void()> after_call{};  // It runs once, as soon as the call has returned a request.
};

// Checks both buffers, and names the case's call in a failure. `root` is negative if the call has none.
void expect_as_imaged(Case& c, const Mirror& out, const Mirror& in, std::size_t count, int root);

// The standard has one section for each form of a collective.
using Sections = std::array<const char*, 3>;

// Adds the call's variants in each form, and its `_c` form's plain use.
using Driver = std::function<void(Case&, MemoryPair, const Procedure&, Form, const Variant&)>;
void add_collective(Catalog& catalog, const std::string& stem, const Sections& sections,
                    const std::function<std::vector<Variant>(Form)>& variants, const Driver& driver);

void define_movement_cases(Catalog& catalog);
void define_reduction_cases(Catalog& catalog);

}  // namespace gamut
