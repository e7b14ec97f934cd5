// Besides a call's name, a trigger may name these features of an operation. The harness checks triggers
// against this table, and a unit test checks the generator against it.
#pragma once

#include <array>

namespace gamut::protocol {

struct TriggerFeature {
  const char* name;
  const char* values;  // This regular expression matches what may follow the name.
};

inline constexpr std::array kTriggerFeatures{
    TriggerFeature{"combiner", "=(sum|predefined|replace|user|noncommutative)"},
    TriggerFeature{"communicator", "=(world|single|subset|reordered|inter)"},
    TriggerFeature{"completion", "=(wait|test|waitall|waitany)"},
    TriggerFeature{"constructor", "=[a-z_]+"},
    TriggerFeature{"count", "=(few|zero|under_limit|over_limit)"},
    TriggerFeature{"element", "=(char|short|int|unsigned|long|unsigned_long|double|offset)"},
    TriggerFeature{"epoch", "=(fence|pscw|lock|lock_all)"},
    TriggerFeature{"frees_early", "=(no|yes)"},
    TriggerFeature{"gpu", ""},
    TriggerFeature{"gpu_only", "(=send|=receive)?"},
    TriggerFeature{"host_side", "=(none|send|receive|odd_ranks)"},
    TriggerFeature{"ignored", "=(valid|null|short|nonsense)"},
    TriggerFeature{"in_place", "=(no|yes)"},
    TriggerFeature{"kind", "=(host|device|pinned|managed|async|pool|vmm)"},
    TriggerFeature{"large_counts", ""},
    TriggerFeature{"later_root", ""},
    TriggerFeature{"life", "=(kept|fresh|early)"},
    TriggerFeature{"match", "=(exact|any_source|any_tag)"},
    TriggerFeature{"memory", "=(host|device|pinned|managed|async|pool|vmm)"},
    TriggerFeature{"messages", "=(one|hundreds)"},
    TriggerFeature{"offset", "=(no|yes)"},
    TriggerFeature{"operation", "=(sum|max|min|prod|[lb](and|or|xor)|replace|user|noncommutative)"},
    TriggerFeature{"over", "=[1-9][0-9]*"},
    TriggerFeature{"overlaps", "=(no|yes)"},
    TriggerFeature{"partner", "=(blocking|nonblocking)"},
    TriggerFeature{"past_end", "=(no|yes)"},
    TriggerFeature{"peer", "=(other|self|null)"},
    TriggerFeature{"receive", "=(host|device|pinned|managed|async|pool|vmm)"},
    TriggerFeature{"repeated", ""},
    TriggerFeature{"send", "=(host|device|pinned|managed|async|pool|vmm)"},
    TriggerFeature{"shifted_data", "(=down)?"},
    TriggerFeature{"size", "=[1-8]"},
    TriggerFeature{"topology", "=(none|line|ring|graph)"},
    TriggerFeature{"types", "=(plain|holes|shifted|unlike)"},
    TriggerFeature{"uneven", "=(no|yes)"},
    TriggerFeature{"view", "=(none|typed|interleaved)"},
    TriggerFeature{"window", "=(create|allocate|dynamic|odd_size)"},
};

}  // namespace gamut::protocol
