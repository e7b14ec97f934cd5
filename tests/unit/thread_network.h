// Ranks as threads, so that the mesh can be tested without MPI.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "suites/lib/mesh/field.h"
#include "suites/lib/mesh/network.h"

namespace gamut::amr {

class ThreadWorld {
 public:
  // May change a message that has arrived, or return false to lose it.
  std::function<bool(int receiver, const Message& message, std::vector<double>& values)> meddle;

  void run(int ranks, const std::function<void(Network&)>& body) {
    posts_.assign(ranks, {});
    arrivals_ = 0;
    std::vector<std::thread> threads;
    threads.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      threads.emplace_back([this, rank, &body] {
        Rank network(*this, rank);
        body(network);
      });
    }
    for (std::thread& thread : threads) thread.join();
  }

 private:
  struct Post {
    std::vector<std::uint64_t> words;
    const std::vector<Message>* sent;
  };

  template <typename Visit>
  static void for_each_double(const Message& message, Visit visit) {
    for (std::int64_t i = 0; message.boxes.empty() && i < message.doubles; ++i)
      visit(message.array[message.first + i]);
    for (const Message::Box& box : message.boxes) {
      for_each_cell(box.size, box.patch, [&](Triple, std::int64_t at) {
        for (int v = 0; v < kVariables; ++v) visit(message.array[at + v]);
      });
    }
  }

  class Link : public Channel {
   public:
    Link(ThreadWorld& world, int rank, std::vector<Message> sent, std::vector<Message> received)
        : world_(world), rank_(rank), sent_(std::move(sent)), received_(std::move(received)) {}

    void exchange() override {
      world_.posts_[rank_].sent = &sent_;
      world_.meet();
      std::vector<std::size_t> next(world_.posts_.size());
      for (const Message& in : received_) {
        const std::vector<Message>& theirs = *world_.posts_[in.peer].sent;
        while (theirs.at(next[in.peer]).peer != rank_) ++next[in.peer];
        std::vector<double> values;
        for_each_double(theirs[next[in.peer]++], [&](double value) { values.push_back(value); });
        if (world_.meddle && !world_.meddle(rank_, in, values)) continue;
        std::size_t index = 0;
        for_each_double(in, [&](double& value) { value = values.at(index++); });
      }
      world_.meet();
    }

   private:
    ThreadWorld& world_;
    int rank_;
    std::vector<Message> sent_;
    std::vector<Message> received_;
  };

  class Rank : public Network {
   public:
    Rank(ThreadWorld& world, int rank) : world_(world), rank_(rank) {}

    int rank() const override { return rank_; }
    int size() const override { return static_cast<int>(world_.posts_.size()); }
    std::unique_ptr<Channel> open(Method /*method*/, std::vector<Message> sent,
                                  std::vector<Message> received) override {
      return std::make_unique<Link>(world_, rank_, std::move(sent), std::move(received));
    }
    std::vector<std::uint64_t> gather(const std::vector<std::uint64_t>& own) override {
      world_.posts_[rank_].words = own;
      world_.meet();
      std::vector<std::uint64_t> all;
      for (const Post& post : world_.posts_) all.insert(all.end(), post.words.begin(), post.words.end());
      world_.meet();
      return all;
    }

   private:
    ThreadWorld& world_;
    int rank_;
  };

  void meet() {
    std::unique_lock lock(mutex_);
    const std::size_t meeting = arrivals_++ / posts_.size();
    all_here_.notify_all();
    all_here_.wait(lock, [&] { return arrivals_ / posts_.size() > meeting; });
  }

  std::vector<Post> posts_;
  std::mutex mutex_;
  std::condition_variable all_here_;
  std::size_t arrivals_ = 0;
};

}  // namespace gamut::amr
