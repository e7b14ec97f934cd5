#include "suites/lib/mesh/field.h"

#include "kernels/buffer.h"
#include "kernels/launch.h"

namespace gamut::amr {

Storage Storage::of(Memory memory) {
  return {memory, [memory](std::int64_t doubles) {
            const auto buffer = std::make_shared<Buffer>(memory, doubles * sizeof(double));
            return std::shared_ptr<double>(buffer, reinterpret_cast<double*>(buffer->data()));
          }};
}

Field::Field(Mesh mesh, int rank, int ranks, const Storage& storage)
    : mesh_(std::move(mesh)),
      memory_(storage.memory),
      first_(Partition{mesh_.size(), ranks}.first(rank)),
      count_(Partition{mesh_.size(), ranks}.count(rank)),
      padded_(mesh_.domain().each(kBlockCells + 2 * kGhostLayers, 1)),
      block_doubles_(std::int64_t{padded_.product()} * kVariables),
      array_(storage.array(block_doubles_ * count_ * (1 + mesh_.domain().dimensions))) {}

Patch Field::patch(int block, int plane) const {
  const Patch padded = Patch::packed((plane * count_ + block - first_) * block_doubles_, padded_);
  return {padded.at(mesh_.domain().ghosts()), padded.step};
}

Patch Field::patch(const Transfer& into) const {
  const Patch block = patch(into.target, into.plane);
  return {block.at(into.first), block.step};
}

std::vector<double> Field::state() const {
  std::vector<double> state(state_size());
  download(state_span(), memory_, reinterpret_cast<std::uint8_t*>(state.data()));
  return state;
}

HostView Field::view() const {
  if (memory_ == Memory::host) return {array_.data, array_.data.get()};
  const auto copy = std::make_shared<std::vector<double>>(state());
  return {copy, copy->data()};
}

void Field::set_block(int block, const std::vector<double>& values) {
  const std::size_t bytes = values.size() * sizeof(double);
  upload(reinterpret_cast<const std::uint8_t*>(values.data()),
         {array_.span().data + (block - first_) * bytes, bytes}, memory_);
}

void Field::set_state(const std::vector<double>& state) {
  upload(reinterpret_cast<const std::uint8_t*>(state.data()), state_span(), memory_);
}

}  // namespace gamut::amr
