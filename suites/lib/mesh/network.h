// All that the mesh asks of MPI.
#pragma once

#include <memory>
#include <vector>

#include "kernels/cell_kernels.h"

namespace gamut::amr {

enum class Method {
  packed,     // Each pair of neighbouring blocks has a buffer and a message.
  coalesced,  // Each pair of ranks has a buffer and a message.
  // As in `packed`, but data arrives in the field itself, and leaves from it where the levels are the same.
  datatypes,
  persistent,  // The messages of `packed` use persistent requests.
  collective,  // A neighbourhood collective uses one buffer each way.
};

struct Message {
  struct Box {
    Patch patch;
    Triple size;
  };

  int peer;
  double* array;
  std::int64_t first;  // This is the offset in the array, for a message without boxes.
  std::int64_t doubles;
  std::vector<Box> boxes{};  // Only a message that is not contiguous has boxes.
};

// A channel sends the same messages again and again. Those between two ranks match in their order.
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
  // Returns all ranks' words, in the order of the ranks. It serves bookkeeping, and is not under test.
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
