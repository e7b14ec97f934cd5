#include "suites/collectives/collectives.h"

#include "suites/support/layouts.h"
#include "suites/support/transfer.h"

namespace gamut {
namespace {

// The counts are of four-byte elements. They are each power of two up to 1 MiB, and one less, so that there
// are sizes on both sides of any point where an MPI changes algorithm. The other limits of MPICH and Open MPI
// follow.
std::vector<std::size_t> counts_around_switches() {
  std::vector<std::size_t> counts;
  for (std::size_t count = 2; count <= 1_MiB / 4; count *= 2) counts.insert(counts.end(), {count - 1, count});
  for (const std::size_t bytes : {10000, 12288, 50000, 81920, 370728})
    counts.insert(counts.end(), {bytes / 4 - 1, bytes / 4 + 1});
  return counts;
}

Variant changed(Variant variant, const std::function<void(Variant&)>& change) {
  change(variant);
  return variant;
}

Variant sizes_variant(Form form, Topology topology) {
  Variant variant{"sizes", host_and_device(form == Form::blocking ? Level::standard : Level::full), Ranks{3},
                  topology};
  variant.counts = counts_around_switches();
  return variant;
}

// No rank may leave the barrier before the last one enters, so the last one must get no signal from a rank
// that has left.
void barrier(Case& c, const Procedure& call, Form form) {
  for (int last = 0; last < c.size(); ++last) {
    const auto come = [&](int /*start*/) {
      if (c.rank() == last && is_signalled_soon(c))
        ADD_FAILURE() << "a rank left the barrier before this one came";
    };
    const auto leave = [&] {
      if (c.rank() != last) return signal(c, last);
      for (int rank = 0; rank < c.size(); ++rank) {
        if (rank != last) await_signal(c, rank);
      }
    };
    Collective{call, form, c.comm(), come, leave}();
  }
}

Level level_at_scale(Form form, Layout layout, const Variant& plain) {
  if (layout == Layout::uneven && form == Form::blocking) return plain.reach.front().level;
  const bool is_usual = form == Form::blocking || (layout == Layout::uneven && form == Form::nonblocking);
  return is_usual ? Level::standard : Level::full;
}

void add_at_scale(Catalog& catalog, const Subject& subject, Form form, const Variant& plain,
                  const Driver& driver) {
  const std::string& call = subject.calls.front();
  for (const NamedLayout& named : kLayouts) {
    const auto body = [=](Case& all, MemoryPair memory) {
      in_layout(all, named.layout, [&](Case& c) {
        Variant variant{named.name, {}, Ranks{c.size()}, plain.topology};
        variant.spreads_roots = true;
        driver(c, memory, Procedure(call), form, variant);
      });
    };
    catalog.add(with_traits({family_name("collectives", call, named.name), Ranks{2}, subject}, at_scale()),
                host_and_device(level_at_scale(form, named.layout, plain)), body);
  }
}

}  // namespace

std::vector<int> Variant::roots(std::size_t step) const {
  if (spreads_roots) return {static_cast<int>(step * (ranks.count - 1) / (counts.size() - 1))};
  std::vector<int> all;
  for (int root = 0; root < ranks.count; ++root) {
    if (every_root || step % ranks.count == static_cast<std::size_t>(root)) all.push_back(root);
  }
  return all;
}

std::vector<Variant> dense_variants(Form form, bool has_in_place, bool has_inter, Level first) {
  std::vector<Variant> all{changed({"", broadly(first)}, [](Variant& v) { v.every_root = true; }),
                           changed({"strided", narrowly()}, [](Variant& v) { v.strided = true; }),
                           sizes_variant(form, Topology::none)};
  if (has_in_place)
    all.push_back(changed({"in_place", alike(narrowly())}, [](Variant& v) { v.in_place = true; }));
  if (has_inter) all.push_back({"inter", narrowly(), Ranks{5}, Topology::inter});
  for (const int ranks : {1, 2, 4, 5, 7, 8}) {
    const bool is_usual = ranks == 1 || ranks == 4 || (ranks == 5 && form == Form::blocking);
    all.push_back({"on_" + std::to_string(ranks), host_and_device(is_usual ? Level::standard : Level::full),
                   Ranks{ranks}});
    all.back().every_root = ranks > 5;
  }
  return all;
}

std::vector<Variant> neighbour_variants(Form form) {
  return {{"", broadly(), Ranks{3}, Topology::ring},
          changed({"strided", narrowly(), Ranks{3}, Topology::ring}, [](Variant& v) { v.strided = true; }),
          sizes_variant(form, Topology::ring),
          {"walls", narrowly(), Ranks{3}, Topology::line},
          {"periodic_1", narrowly(), Ranks{2}, Topology::flat_torus},
          {"periodic_2", narrowly(), Ranks{2}, Topology::ring},
          {"graph", narrowly(), Ranks{3}, Topology::graph},
          {"dist_graph", narrowly(), Ranks{3}, Topology::dist_graph}};
}

void add_null_variants(std::vector<Variant>& variants) {
  Variant within{"nulls", host_and_device(), Ranks{4}};
  within.nulls_ignored = true;
  within.every_root = true;
  within.counts = {0, 7, 9001};
  variants.push_back(within);
  variants.push_back(changed(within, [](Variant& between) {
    between.name = "inter/nulls";
    between.ranks = Ranks{5};
    between.topology = Topology::inter;
  }));
}

void add_freeing_variant(std::vector<Variant>& variants, const std::string& name, Form form) {
  if (form == Form::blocking) return;
  Variant variant{name, host_and_device()};
  variant.strided = true;
  variant.frees_handles = true;
  variant.counts = {7, 2100};
  variants.push_back(variant);
}

void expect_as_imaged(Case& c, const Mirror& out, const Mirror& in, std::size_t count, int root) {
  const std::string call =
      ", with the count " + std::to_string(count) + (root < 0 ? "" : " and the root " + std::to_string(root));
  EXPECT_AS_IMAGED(in) << call;
  EXPECT_AS_IMAGED(out) << ", in the send buffer" << call;
  c.progress();
}

void add_collective(Catalog& catalog, const std::string& stem, const Sections& sections,
                    const std::function<std::vector<Variant>(Form)>& variants, const Driver& driver) {
  for (const Form form : kForms) {
    const auto add = [&](const std::string& call, const Variant& variant) {
      const char* section =
          variant.topology == Topology::inter ? "6.2.2" : sections.at(static_cast<int>(form));
      catalog.add({family_name("collectives", call, variant.name), variant.ranks, {section, {call}}},
                  variant.reach,
                  [=](Case& c, MemoryPair memory) { driver(c, memory, Procedure(call), form, variant); });
    };
    const std::vector<Variant> all = variants(form);
    for (const Variant& variant : all) add(call_name(stem, form), variant);
    add(call_name(stem, form) + "_c", changed(all.front(), [](Variant& v) {
          v.reach = host_and_device();
          v.every_root = false;
        }));
    add_at_scale(catalog, {sections.at(static_cast<int>(form)), {call_name(stem, form)}}, form, all.front(),
                 driver);
  }
}

void define_cases(Catalog& catalog) {
  for (const Form form : kForms) {
    const std::string call = call_name("Barrier", form);
    const Subject subject{Sections{"6.3", "6.12.1", "6.13.1"}.at(static_cast<int>(form)), {call}};
    catalog.add({family_name("collectives", call), Ranks{3}, subject}, over(like_pairs_of({Memory::host})),
                [=](Case& c, MemoryPair /*memory*/) { barrier(c, Procedure(call), form); });
  }
  define_movement_cases(catalog);
  define_reduction_cases(catalog);
}

}  // namespace gamut
