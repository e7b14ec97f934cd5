// All that the mesh asks of MPI.
#pragma once

#include <memory>
#include <vector>

#include "kernels/cell_kernels.h"

namespace gamut::amr {

enum class Method {
  packed,      // a buffer and a message for each pair of neighbouring blocks
  coalesced,   // one for each pair of ranks
  datatypes,   // as `packed`, but into the field, and out of it where the levels are the same
  persistent,  // as `packed`
  collective,  // one buffer each way, and a neighbourhood collective
};

struct Message {
  struct Box {
    Patch patch;
    Triple size;
  };

  int peer;
  double* array;
  std::int64_t first;  // within the array, unless it has boxes
  std::int64_t doubles;
  std::vector<Box> boxes{};  // if it is not contiguous
};

// Messages that go again and again. Those between two ranks match in their order.
class Channel {
 public:
  virtual ~Channel() = default;
  virtual void exchange() = 0;
};

// Every call but the first two is collective.
class Network {
 public:
  virtual ~Network() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual std::unique_ptr<Channel> open(Method method, std::vector<Message> sent,
                                        std::vector<Message> received) = 0;
  // All ranks' words, in their order. It is for bookkeeping, and not under test.
  virtual std::vector<std::uint64_t> gather(const std::vector<std::uint64_t>& own) = 0;
};

// A single rank, which needs no MPI.
class Alone : public Network {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  std::unique_ptr<Channel> open(Method, std::vector<Message>, std::vector<Message>) override {
    return std::make_unique<Silence>();
  }
  std::vector<std::uint64_t> gather(const std::vector<std::uint64_t>& own) override { return own; }

 private:
  class Silence : public Channel {
    void exchange() override {}
  };
};

}  // namespace gamut::amr
