#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <random>
#include <set>

#include "suites/lib/mesh/simulation.h"
#include "tests/unit/thread_network.h"

namespace gamut::amr {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;

// Meshes of both dimensions, with any walls and as few as one root, after rounds of random wishes.
std::vector<std::pair<Mesh, Mesh>> random_steps() {
  std::mt19937 random(5);
  std::vector<std::pair<Mesh, Mesh>> steps;
  for (int trial = 0; trial < 12; ++trial) {
    Domain domain{2 + trial % 2, {1, 1, 1}, {}, 3 - trial % 2};
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      domain.roots[axis] = 1 + static_cast<int>(random() % 2);
      domain.periodic[axis] = random() % 2 == 0;
    }
    Mesh mesh(domain);
    for (int round = 0; round < 5; ++round) {
      std::vector<Wish> wishes(mesh.size(), Wish::coarsen);
      for (int count = round == 4 ? 0 : 2; count > 0; --count)
        wishes[random() % wishes.size()] = Wish::refine;
      mesh = steps.emplace_back(mesh, mesh.adapted(wishes)).second;
    }
  }
  return steps;
}

// By coordinates alone.
bool touch(const Domain& domain, const Block& a, const Block& b) {
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const auto edge = [&](const Block& block, int side) {
      return (block.at[axis] + side) << (domain.finest_level - block.level);
    };
    const int period = domain.periodic[axis] ? domain.blocks_along(axis, domain.finest_level) : 0;
    bool meets = false;
    for (const int shift : {-period, 0, period})
      meets = meets || (edge(a, 0) + shift <= edge(b, 1) && edge(b, 0) <= edge(a, 1) + shift);
    if (!meets) return false;
  }
  return true;
}

TEST(Mesh, FillsItsDomainAndStaysBalanced) {
  int shrunk = 0;
  for (const auto& [before, mesh] : random_steps()) {
    double volume = 0;
    for (const Block& a : mesh.blocks()) {
      volume += std::ldexp(1.0, -a.level * mesh.domain().dimensions);
      for (const Block& b : mesh.blocks())
        ASSERT_FALSE(a.level > b.level + 1 && touch(mesh.domain(), a, b)) << a.name() << " and " << b.name();
    }
    ASSERT_EQ(volume, mesh.domain().roots.product());
    shrunk += static_cast<int>(mesh.size() < before.size());
  }
  EXPECT_GT(shrunk, 5);
}

TEST(Mesh, FollowsMortonsCurve) {
  const Mesh mesh = Mesh({2, {2, 2, 1}, {}, 1}).adapted({Wish::stay, Wish::refine, Wish::stay, Wish::stay});
  const std::vector<Block> curve{{0, {0, 0, 0}}, {1, {2, 0, 0}}, {1, {3, 0, 0}}, {1, {2, 1, 0}},
                                 {1, {3, 1, 0}}, {0, {0, 1, 0}}, {0, {1, 1, 0}}};
  EXPECT_EQ(mesh.blocks(), curve);
}

TEST(Partition, GivesEachBlockOneOwnerAndEachRankItsShare) {
  for (const Partition partition : {Partition{1, 3}, Partition{10, 3}, Partition{97, 7}, Partition{8, 8}}) {
    for (int rank = 0; rank < partition.ranks; ++rank) {
      EXPECT_LT(std::abs(partition.count(rank) * partition.ranks - partition.blocks), partition.ranks);
      for (int block = partition.first(rank); block < partition.first(rank + 1); ++block)
        EXPECT_EQ(partition.owner(block), rank);
    }
  }
}

TEST(Exchange, ReproducesALinearFieldInEveryGhostCellAndThroughARegrid) {
  int turn = 0;
  for (const auto& step : random_steps()) {
    const auto method = static_cast<Method>(turn % 5);
    ThreadWorld().run(1 + turn++ % 4, [&](Network& network) {
      const Storage storage = Storage::of(Memory::host);
      Field before(step.first, network.rank(), network.size(), storage);
      Field after(step.second, network.rank(), network.size(), storage);
      Witness(before, 0).write();
      after.set_state(std::vector<double>(after.state_size(), NAN));
      Exchange(regrid_share(step.first, step.second, network.rank(), network.size()), before, after, method,
               storage, network)
          .run();
      Exchange ghosts(ghost_share(step.second, network.rank(), network.size()), after, after, method, storage,
                      network);
      ghosts.run();
      Problems problems;
      Witness(after, 0).check(ghosts, problems);
      EXPECT_THAT(problems, IsEmpty());
    });
  }
}

Problems problems_of(ThreadWorld& world, int ranks, const Problem& problem, Method method,
                     const History* expected) {
  std::mutex mutex;
  Problems all;
  world.run(ranks, [&](Network& network) {
    Simulation simulation(problem, {network, Storage::of(Memory::host), method, expected});
    simulation.run_to(problem.cycles);
    const std::lock_guard lock(mutex);
    all.insert(all.end(), simulation.problems().begin(), simulation.problems().end());
  });
  return all;
}

class InEachDimension : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Simulation, InEachDimension, testing::Values(2, 3));

TEST_P(InEachDimension, GivesTheSameBitsOnAnyNumberOfRanks) {
  const Problem problem = Problem::in(GetParam());
  const History history = history_on_one_rank(problem);
  ThreadWorld world;
  int turn = 0;
  for (const int ranks : {2, 3, 4, 7, 3})
    EXPECT_THAT(problems_of(world, ranks, problem, static_cast<Method>(turn++), &history), IsEmpty())
        << ranks;
}

TEST_P(InEachDimension, UsesEveryLevelAndSplitsMergesAndMovesBlocks) {
  const Problem problem = Problem::in(GetParam());
  ThreadWorld().run(3, [&](Network& network) {
    Simulation simulation(problem, {network});
    for (int cycle = 0; cycle <= problem.cycles; ++cycle) {
      simulation.run_to(cycle);
      const Snapshot now = simulation.snapshot();
      std::set<int> levels;
      for (const Block& block : now.mesh.blocks()) levels.insert(block.level);
      EXPECT_GE(levels.size(), 3U) << "cycle " << cycle;
    }
    const Statistics& statistics = simulation.statistics();
    EXPECT_GT(std::min({statistics.split, statistics.merged, statistics.moved}), 0)
        << statistics.split << " split, " << statistics.merged << " merged, " << statistics.moved << " moved";
    EXPECT_GE(statistics.most_messages, GetParam() == 3 ? 200U : 20U);
  });
}

TEST(Simulation, NamesTheBlockTheDirectionAndTheSenderOfAWrongCorner) {
  ThreadWorld world;
  world.meddle = [is_done = false](int receiver, const Message& message,
                                   std::vector<double>& values) mutable {
    const bool is_corner = values.size() == std::size_t{kGhostLayers} * kGhostLayers * kVariables;
    if (receiver == 1 && message.peer == 0 && is_corner && !std::exchange(is_done, true)) values.back() += 1;
    return true;
  };
  EXPECT_THAT(problems_of(world, 3, Problem::in(2), Method::packed, nullptr),
              testing::ElementsAre(ContainsRegex(
                  R"(^1 cells .* block .* of level ., direction \(-?1, -?1, 0\), from .* on rank 0)")));
}

// Each check by itself: past the first exchange, the linear field is not there to notice.
TEST(Simulation, NoticesALastBitByComparisonAndALostMessageByConservation) {
  const Problem problem = Problem::in(2);
  const History history = history_on_one_rank(problem);
  ThreadWorld world;
  const auto is_of_the_flow = [](const std::vector<double>& values) { return values[0] < 100; };
  world.meddle = [&](int /*receiver*/, const Message& /*message*/, std::vector<double>& values) {
    if (is_of_the_flow(values)) values[0] = std::nextafter(values[0], 1000);
    return true;
  };
  EXPECT_THAT(problems_of(world, 2, problem, Method::coalesced, &history),
              Contains(HasSubstr("other bits than on one rank")));
  world.meddle = [&](int receiver, const Message& /*message*/, std::vector<double>& values) {
    return receiver == 0 || !is_of_the_flow(values);
  };
  EXPECT_THAT(problems_of(world, 2, problem, Method::coalesced, nullptr),
              Contains(HasSubstr("is not conserved")));
}

TEST(Simulation, GivesARankRoomForItsOwnBlocksAlone) {
  constexpr int kRanks = 4;
  const auto most_doubles_per_block = [](int tiles, int ranks) {
    std::atomic<double> most = 0;
    ThreadWorld().run(ranks, [&](Network& network) {
      std::int64_t held = 0;
      std::int64_t peak = 0;
      const Storage counted{Memory::host, [&](std::int64_t doubles) {
                              peak = std::max(peak, held += doubles);
                              return std::shared_ptr<double>(new double[doubles],
                                                             [&held, doubles](const double* data) {
                                                               held -= doubles;
                                                               delete[] data;
                                                             });
                            }};
      Simulation simulation(Problem::in(2, tiles), {network, counted});
      simulation.run_to(2);
      const double own = static_cast<double>(peak) / simulation.statistics().most_blocks;
      for (double seen = most; own > seen && !most.compare_exchange_weak(seen, own);) {
      }
    });
    return most.load();
  };
  const double alone = most_doubles_per_block(1, 1);
  EXPECT_LT(most_doubles_per_block(1, kRanks), 1.3 * alone / kRanks);
  EXPECT_LT(most_doubles_per_block(10, kRanks), 1.3 * alone / kRanks);
}

}  // namespace
}  // namespace gamut::amr
