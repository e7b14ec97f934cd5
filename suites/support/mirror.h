#pragma once

#include "kernels/launch.h"
#include "suites/lib/reference/image.h"
#include "suites/support/case.h"

namespace gamut {

// A buffer of any kind of memory, with an image of what it has to hold. Use it where no single pattern
// describes the contents, as with holes, several senders or reductions.
class Mirror {
 public:
  Mirror(Case& c, Memory memory, std::size_t size)
      : buffer_(c.borrow(memory, size + 2 * Image::kMargin)), start_(buffer_->data()), memory_(memory) {}
  Mirror(Case& c, Memory memory, Image image)
      : Mirror(c, memory, image.before().size() - 2 * Image::kMargin) {
    load(std::move(image));
  }
  // Wraps host memory that the MPI has allocated. The memory must have room for the margins.
  explicit Mirror(void* start) : start_(static_cast<std::uint8_t*>(start)), memory_(Memory::host) {}

  std::uint8_t* data() const { return start_ + Image::kMargin; }

  // The image must be no larger than the buffer.
  void load(Image image) {
    image_ = std::move(image);
    upload(image_->before().data(), {start_, image_->before().size()}, memory_);
  }

  std::optional<std::string> mismatch() const {
    RecycledBytes found(image_.value().before().size());
    download({start_, found.get().size()}, memory_, found.get().data());
    return image_->mismatch(found.get());
  }

 private:
  std::shared_ptr<Buffer> buffer_;
  std::uint8_t* start_;
  Memory memory_;
  std::optional<Image> image_;
};

}  // namespace gamut

// This works like EXPECT_HOLDS.
#define EXPECT_AS_IMAGED(mirror)                                    \
  if (const auto gamut_wrong = (mirror).mismatch(); !gamut_wrong) { \
  } else                                                            \
    ADD_WRONG_DATA() << *gamut_wrong
