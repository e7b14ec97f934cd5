#include "suites/lib/program/rows.h"

#include <numeric>
#include <optional>

namespace gamut::program {
namespace {

// Builds rows greedily. The features of all axes are numbered in one sequence.
class RowBuilder {
 public:
  RowBuilder(const CallInfo& call, bool uses_gpu, Random& random)
      : axes_(axes_of(call, uses_gpu)), random_(random) {
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      for (const std::string& value : axes_[axis].values) {
        const std::string word = axes_[axis].name + "=" + value;
        features_.push_back({axis, value, word, moves_nothing(word)});
      }
    }
    for (const Feature& one : features_) {
      std::vector<Pair>& pairs = pairs_.emplace_back();
      for (const Feature& other : features_) {
        const bool is_possible = one.axis != other.axis && !exclude_each_other(call, one.word, other.word);
        pairs.push_back(is_possible ? Pair::missing : Pair::impossible);
      }
    }
  }

  std::vector<Row> cover() {
    std::vector<Row> rows;
    for (std::size_t one = 0; one < features_.size(); ++one) {
      for (std::size_t other = one + 1; other < features_.size(); ++other) {
        if (pairs_[one][other] != Pair::missing) continue;
        const Numbers numbers = completed({one, other});
        mark_covered(numbers);
        rows.push_back(row_of(numbers));
      }
    }
    shuffle(rows, random_);
    return rows;
  }

  Row any_row() { return row_of(completed({random_.below(features_.size())})); }

 private:
  using Numbers = std::vector<std::size_t>;
  enum class Pair { impossible, missing, covered };
  struct Feature {
    std::size_t axis;
    std::string value;
    std::string word;
    bool moves_nothing;
  };

  // A row counts for a pair unless a third feature keeps it from moving data.
  bool counts_for(const Numbers& row, std::size_t one, std::size_t other) const {
    return std::none_of(row.begin(), row.end(), [&](std::size_t third) {
      return third != one && third != other && features_[third].moves_nothing;
    });
  }

  // Returns how many missing pairs the feature would add, or nothing if the row cannot take it.
  std::optional<int> gain(const Numbers& row, std::size_t feature) const {
    int pairs = 0;
    for (const std::size_t present : row) {
      if (pairs_[present][feature] == Pair::impossible) return std::nullopt;
      if (pairs_[present][feature] == Pair::missing && counts_for(row, present, feature)) ++pairs;
    }
    return pairs;
  }

  // An early choice can leave a later axis without a value, and then another order is tried.
  Numbers completed(const Numbers& start) {
    constexpr int kMostAttempts = 1000;
    for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
      Numbers row = start;
      Numbers axes(axes_.size());
      std::iota(axes.begin(), axes.end(), 0);
      shuffle(axes, random_);
      for (const std::size_t axis : axes) add_best_feature(axis, row);
      if (row.size() == axes_.size()) return row;
    }
    throw std::logic_error("no operation has " + features_[start.front()].word + " and " +
                           features_[start.back()].word);
  }

  void add_best_feature(std::size_t axis, Numbers& row) {
    Numbers best;
    int best_gain = -1;
    for (std::size_t feature = 0; feature < features_.size(); ++feature) {
      if (features_[feature].axis != axis || features_[feature].moves_nothing) continue;
      const std::optional<int> own_gain = gain(row, feature);
      if (!own_gain || *own_gain < best_gain) continue;
      if (*own_gain > best_gain) best.clear();
      best_gain = *own_gain;
      best.push_back(feature);
    }
    if (!best.empty()) row.push_back(best[random_.below(best.size())]);
  }

  void mark_covered(const Numbers& row) {
    for (const std::size_t one : row) {
      for (const std::size_t other : row) {
        if (one != other && counts_for(row, one, other)) pairs_[one][other] = Pair::covered;
      }
    }
  }

  Row row_of(const Numbers& numbers) const {
    Row row;
    for (const std::size_t number : numbers)
      row[axes_[features_[number].axis].name] = features_[number].value;
    return row;
  }

  std::vector<Axis> axes_;
  Random& random_;
  std::vector<Feature> features_;
  std::vector<std::vector<Pair>> pairs_;
};

}  // namespace

std::vector<Row> covering_rows(const CallInfo& call, bool uses_gpu, Random& random) {
  return RowBuilder(call, uses_gpu, random).cover();
}

Row random_row(const CallInfo& call, bool uses_gpu, Random& random) {
  return RowBuilder(call, uses_gpu, random).any_row();
}

}  // namespace gamut::program
