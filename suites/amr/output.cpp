// The cases that write a snapshot. Whether the file is right is found out after the job, by another process.
#include <algorithm>
#include <cstdio>
#include <iterator>

#include "suites/amr/amr.h"
#include "suites/amr/snapshot_files.h"
#include "suites/lib/mpi/owned.h"
#include "suites/lib/mpi/shared_folder.h"

namespace gamut {

[[gnu::weak]] std::unique_ptr<SnapshotFiles> open_hdf5() {
  return nullptr;
}

namespace {

constexpr int kSnapshotCycle = 2;
constexpr int kWritingRanks = 3;

struct Output {
  std::string stem;  // The names of the case's files start with this.
  int dimensions;
  Memory memory;
  std::optional<Writer> writer;  // If it is empty, the best available writer is used.
  DataLayout layout;
  int restarting_ranks = 0;

  std::string file() const { return stem + ".h5"; }
  std::string companion() const { return stem + ".xmf"; }
};

// Runs `body` on the case's first ranks. Returns whether it gave true on all of them.
template <typename Body>
bool on_first(Case& c, int ranks, Body body) {
  Owned<MPI_Comm> group(MPI_Comm_free);
  REQUIRE_MPI(PMPI_Comm_split(c.comm(), static_cast<int>(c.rank() < ranks), c.rank(), group.out()));
  Case part = c.over(group.get());
  return !on_any_rank(c, c.rank() < ranks && !body(part));
}

bool write_snapshot(Case& c, const Output& output, const SnapshotFiles& files, Writer writer,
                    const amr::History& history) {
  MpiNetwork network(c);
  amr::Simulation simulation(amr::Problem::in(output.dimensions),
                             {network, amr::Storage::of(output.memory), amr::Method::packed, &history});
  if (!run_checked(c, simulation, kSnapshotCycle)) return false;
  const amr::Snapshot own = simulation.snapshot();
  c.will_write(output.file());
  files.write(c, output.file(), own, writer, output.layout);
  if (c.rank() == 0) std::ofstream(output.companion()) << xdmf_of(own.mesh, output.file());
  return true;
}

bool restart(Case& c, const Output& output, const SnapshotFiles& files, const amr::History& history) {
  const amr::Problem problem = amr::Problem::in(output.dimensions);
  MpiNetwork network(c);
  amr::Simulation simulation(problem,
                             {network, amr::Storage::of(output.memory), amr::Method::packed, &history},
                             files.read(c, output.file(), problem.domain));
  return run_checked(c, simulation, problem.cycles);
}

void run(Case& c, const Output& output, References& references) {
  const std::unique_ptr<SnapshotFiles> files = open_hdf5();
  if (!files) return c.unsupported("the suite was built without HDF5");
  const Writer writer = output.writer.value_or(files->is_parallel() ? Writer::collective : Writer::one_rank);
  if (writer != Writer::one_rank && !files->is_parallel())
    return c.unsupported("this HDF5 is serial, so snapshots are written through one rank only");
  c.state("hdf5", files->version() + (files->is_parallel() ? ", parallel" : ", serial"));
  c.state("written_by", writer == Writer::one_rank ? "one rank" : "all ranks");
  // An earlier run's files must not pass for this one's.
  if (c.rank() == 0) {
    for (const std::string& file : {output.file(), output.companion()}) std::remove(file.c_str());
  }
  require_shared_folder(c);
  const amr::History& history = references.history(c, output.dimensions);
  const bool is_written = on_first(
      c, kWritingRanks, [&](Case& part) { return write_snapshot(part, output, *files, writer, history); });
  if (is_written && output.restarting_ranks != 0)
    on_first(c, output.restarting_ranks, [&](Case& part) { return restart(part, output, *files, history); });
}

std::string verify(const Output& output) {
  const std::unique_ptr<SnapshotFiles> files = open_hdf5();
  if (!files) throw std::runtime_error("the suite was built without HDF5");
  amr::Alone alone;
  amr::Simulation simulation(amr::Problem::in(output.dimensions), {alone});
  if (!simulation.run_to(kSnapshotCycle)) throw std::runtime_error(simulation.problems().front());
  const amr::Snapshot whole = simulation.snapshot();
  try {
    files->verify(output.file(), whole, output.layout);
  } catch (const std::runtime_error& wrong) {
    return wrong.what();
  }
  std::ifstream companion(output.companion());
  const std::string found{std::istreambuf_iterator<char>(companion), {}};
  return found == xdmf_of(whole.mesh, output.file())
             ? ""
             : "its companion " + output.companion() + " is missing or altered";
}

}  // namespace

void define_output_cases(Catalog& catalog, const std::shared_ptr<References>& references) {
  const auto add = [&](const std::string& variant, Output output, Level level) {
    const std::string kind(name(output.memory));
    const std::string case_name =
        "amr/hdf5/" + variant + "/" + dimensions_name(output.dimensions) + "/" + kind + "_to_" + kind;
    output.stem = case_name;
    std::replace(output.stem.begin(), output.stem.end(), '/', '-');
    CaseDefinition definition{case_name,
                              Ranks{std::max(kWritingRanks, output.restarting_ranks)},
                              {output.memory},
                              lives_on_device(output.memory),
                              [=](Case& c) { run(c, output, *references); }};
    definition.level = level;
    definition.traits.memory = {kind, kind};
    definition.verify = [=] { return verify(output); };
    catalog.add(definition);
  };
  for (const auto& [writer_name, writer] : {std::pair{"collective", Writer::collective},
                                            {"independent", Writer::independent},
                                            {"one_rank", Writer::one_rank}}) {
    for (const auto& [layout_name, layout] :
         {std::pair{"contiguous", DataLayout::contiguous}, {"chunked", DataLayout::chunked}}) {
      const std::string variant = std::string(writer_name) + "/" + layout_name;
      add(variant, {"", 2, Memory::host, writer, layout}, Level::standard);
      add(variant, {"", 3, Memory::host, writer, layout}, Level::full);
    }
  }
  for (const Memory memory : {Memory::host, Memory::device, Memory::async}) {
    add("restart_on_2", {"", 3, memory, std::nullopt, DataLayout::contiguous, 2},
        memory == Memory::device ? Level::standard : Level::full);
    add("restart_on_4", {"", 2, memory, std::nullopt, DataLayout::chunked, 4},
        memory == Memory::host ? Level::standard : Level::full);
  }
}

}  // namespace gamut
