#include "driver/budget.h"

#include <algorithm>

namespace softgpu {

bool Budget::take(std::size_t size) {
  if (size > available_) collect();
  if (size > available_) return false;
  available_ -= size;
  return true;
}

void Budget::give_back_when_unheld(std::size_t size, Id id, std::shared_ptr<void> contents) {
  lent_.push_back({size, id, std::move(contents)});
  if (lent_.size() > 2 * lent_after_collecting_) collect();
}

std::size_t Budget::available() {
  collect();
  return available_;
}

void Budget::collect() {
  const auto returned =
      std::partition(lent_.begin(), lent_.end(), [&](const Lent& lent) { return file_.is_held(lent.id); });
  std::for_each(returned, lent_.end(), [&](const Lent& lent) { available_ += lent.size; });
  lent_.erase(returned, lent_.end());
  lent_after_collecting_ = lent_.size();
}

}  // namespace softgpu
