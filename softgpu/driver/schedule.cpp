#include "driver/schedule.h"

#include <algorithm>

#include "driver/threads.h"

namespace softgpu {
namespace {

constexpr std::chrono::microseconds kPollInterval{200};
constexpr std::chrono::milliseconds kIntervalInPause{10};
constexpr int kMostRefusedQueries = 8;
constexpr int kMostHalvings = 12;

bool all_reached(const Marks& marks) {
  return std::all_of(marks.begin(), marks.end(), [](const Mark& mark) { return mark.reached(); });
}

bool is_polled(const Work& work) {
  return work.may_start || work.is_awaited;
}

}  // namespace

Mark Schedule::submit(const QueuePtr& queue, Work work) {
  // A program that waits for a stream without CUDA, on a callback or a flag, would crawl at the full delay.
  const auto delay = delay_ / (1 << std::min(queue->times_overdue_, kMostHalvings));
  const auto due = Clock::now() - paused_for_ + delay + delay * static_cast<int>(random_() % 100) / 100;
  const int refusals = 1 + static_cast<int>(random_() % kMostRefusedQueries);
  if (is_polled(work)) ++polled_work_;
  queue->entries_.push_back({std::move(work), ++submitted_, due, refusals});
  busy_.insert(queue);
  wake_timer_by(polled_work_ != 0 ? Clock::now() + kPollInterval : due + paused_for_);
  return {queue, queue->done_ + queue->entries_.size()};
}

void Schedule::finish(const Marks& marks) {
  for (const Mark& mark : marks) mark.queue->times_overdue_ = 0;
  want(marks);
  while (!all_reached(marks)) {
    if (!run_next()) progress_.wait(mutex_);
  }
}

bool Schedule::query(const Marks& marks) {
  bool refused = false;
  for (const Mark& mark : marks) {
    if (mark.reached()) continue;
    int& refusals = mark.queue->entries_[mark.count - mark.queue->done_ - 1].queries_to_refuse;
    refused = refused || refusals > 0;
    refusals = std::max(refusals - 1, 0);
  }
  if (refused) return false;
  want(marks);
  while (!all_reached(marks) && run_next(/*may_wait=*/false)) {
  }
  return all_reached(marks);
}

Marks Schedule::ends(const std::function<bool(const Queue&)>& chosen) const {
  Marks marks;
  for (const QueuePtr& queue : busy_) {
    if (chosen(*queue)) marks.push_back({queue, queue->done_ + queue->entries_.size()});
  }
  return marks;
}

Marks Schedule::last_of(const std::function<bool(const Work&)>& chosen) const {
  Marks marks;
  for (const QueuePtr& queue : busy_) {
    std::size_t count = queue->entries_.size();
    while (count > 0 && !chosen(queue->entries_[count - 1].work)) --count;
    if (count > 0) marks.push_back({queue, queue->done_ + count});
  }
  return marks;
}

// Lets the work up to the marks run, and all that it waits for.
void Schedule::want(Marks marks) {
  while (!marks.empty()) {
    const Mark mark = std::move(marks.back());
    marks.pop_back();
    for (Queue& queue = *mark.queue; queue.wanted_ < mark.count; ++queue.wanted_) {
      const Marks& after = queue.entries_[queue.wanted_ - queue.done_].work.after;
      marks.insert(marks.end(), after.begin(), after.end());
    }
  }
}

QueuePtr Schedule::choose_next() const {
  QueuePtr newest;
  for (const QueuePtr& queue : busy_) {
    const Queue::Entry& head = queue->entries_.front();
    if (queue->running_ || queue->wanted_ == queue->done_ || !all_reached(head.work.after)) continue;
    if (head.work.may_start && !head.work.may_start()) continue;
    if (!newest || head.age_rank > newest->entries_.front().age_rank) newest = queue;
  }
  return newest;
}

void Schedule::run_all_that_can() {
  want(ends([](const Queue& /*queue*/) { return true; }));
  while (!stopped_ && run_next(/*may_wait=*/false)) {
  }
}

Schedule::Pause::Pause(Schedule& schedule) : schedule_(schedule) {
  if (schedule_.pauses_++ == 0) schedule_.paused_at_ = Clock::now();
}

Schedule::Pause::~Pause() {
  if (--schedule_.pauses_ == 0) schedule_.paused_for_ += Clock::now() - schedule_.paused_at_;
}

bool Schedule::run_next(bool may_wait) {
  const QueuePtr queue = choose_next();
  if (!queue) return false;
  queue->running_ = true;
  if (const Work& work = queue->entries_.front().work; work.is_callback || (work.may_wait && !may_wait)) {
    if (!std::exchange(has_callback_thread_, true)) start_thread([this] { serve_callbacks(); });
    callbacks_.push_back(queue);
    callback_waiting_.notify_one();
  } else {
    run_head(queue);
  }
  return true;
}

void Schedule::run_head(const QueuePtr& queue) {
  const Work& work = queue->entries_.front().work;
  if (work.locked) work.locked();
  if (work.unlocked) {
    std::optional<Pause> pause;
    if (work.is_kernel) pause.emplace(*this);
    mutex_.unlock();
    work.unlocked();
    mutex_.lock();
  }
  if (is_polled(work)) --polled_work_;
  queue->entries_.pop_front();
  ++queue->done_;
  queue->running_ = false;
  if (queue->entries_.empty()) busy_.erase(queue);
  progress_.notify_all();
}

// Work that is nearly due runs together with overdue work, so that the newest can still go first.
void Schedule::want_overdue(Clock::time_point now) {
  const bool any_overdue = std::any_of(busy_.begin(), busy_.end(), [&](const QueuePtr& queue) {
    const std::size_t first_unwanted = queue->wanted_ - queue->done_;
    return first_unwanted < queue->entries_.size() && queue->entries_[first_unwanted].due <= now;
  });
  if (!any_overdue) return;
  for (const QueuePtr& queue : busy_) {
    const auto horizon = now + delay_ / (1 << std::min(queue->times_overdue_, kMostHalvings));
    std::uint64_t count = queue->wanted_;
    while (count - queue->done_ < queue->entries_.size() &&
           queue->entries_[count - queue->done_].due < horizon)
      ++count;
    if (count > queue->wanted_) ++queue->times_overdue_;
    want({{queue, count}});
  }
}

void Schedule::wake_timer_by(Clock::time_point time) {
  if (time >= wake_at_) return;
  wake_at_ = time;
  if (!std::exchange(has_timer_, true)) start_thread([this] { keep_time(); });
  timer_.notify_one();
}

void Schedule::keep_time() {
  mutex_.lock();
  for (;;) {
    while (stopped_ || wake_at_ == Clock::time_point::max()) timer_.wait(mutex_);
    if (const Clock::time_point alarm = wake_at_; Clock::now() < alarm) {
      timer_.wait_until(mutex_, alarm);
      continue;
    }
    wake_at_ = Clock::time_point::max();
    if (pauses_ == 0) want_overdue(Clock::now() - paused_for_);
    if (polled_work_ != 0)
      want(last_of([](const Work& work) { return work.is_awaited && work.is_awaited(); }));
    while (!stopped_ && run_next()) {
    }
    if (polled_work_ != 0) wake_at_ = std::min(wake_at_, Clock::now() + kPollInterval);
    for (const QueuePtr& queue : busy_) {
      const std::size_t first_unwanted = queue->wanted_ - queue->done_;
      if (first_unwanted < queue->entries_.size()) {
        const auto soonest = pauses_ != 0 ? Clock::now() + kIntervalInPause : Clock::time_point::min();
        wake_at_ = std::min(wake_at_, std::max(soonest, queue->entries_[first_unwanted].due + paused_for_));
      }
      // Work that another thread holds up may be left behind once that thread's own wait is over, so the
      // timer looks again.
      if (first_unwanted > 0) wake_at_ = std::min(wake_at_, Clock::now() + delay_);
    }
  }
}

void Schedule::serve_callbacks() {
  mutex_.lock();
  for (;;) {
    while (stopped_ || callbacks_.empty()) callback_waiting_.wait(mutex_);
    const QueuePtr queue = callbacks_.front();
    callbacks_.pop_front();
    run_head(queue);
    if (!busy_.empty()) wake_timer_by(Clock::now());  // No other thread may be waiting to run the next work.
  }
}

}  // namespace softgpu
