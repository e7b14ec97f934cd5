#include <gmock/gmock.h>

#include <random>

#include "kernels/buffer.h"
#include "kernels/device.h"

namespace gamut {
namespace {

using testing::HasSubstr;
using testing::Optional;

class Buffers : public testing::TestWithParam<Memory> {
 protected:
  void SetUp() override {
    if (GetParam() != Memory::host) {
      ASSERT_EQ(open_device().kind, DeviceKind::soft);
    }
    out_.emplace(GetParam(), kSize);
    in_.emplace(GetParam(), kSize);
    out_->fill(sent_);
    in_->poison(sent_);
  }

  static void copy(void* to, const void* from, std::size_t size) {
    if (GetParam() == Memory::host) {
      std::memcpy(to, from, size);
    } else {
      device_copy(to, from, size);
    }
  }

  void deliver(std::ptrdiff_t to, std::ptrdiff_t from, std::size_t size) {
    copy(in_->data() + to, out_->data() + from, size);
  }

  static constexpr std::size_t kSize = 1003;
  const Pattern sent_{1, 0, 7};
  std::optional<Buffer> out_;
  std::optional<Buffer> in_;
};

TEST_P(Buffers, AnyOneWrongBitIsFoundAtItsOffset) {
  std::mt19937 random(3);
  for (int i = 0; i < 200; ++i) {
    const std::size_t size = 1 + random() % 100;
    const std::size_t victim = random() % size;
    out_->frame(size, random() % 64);
    out_->fill(sent_);
    ASSERT_EQ(out_->mismatch(sent_), std::nullopt);
    const auto wrong = static_cast<std::uint8_t>(sent_.byte(victim) ^ 1U << random() % 8);
    copy(out_->data() + victim, &wrong, 1);
    ASSERT_THAT(out_->mismatch(sent_),
                Optional(HasSubstr("1 of " + std::to_string(size) + " bytes wrong, first at offset " +
                                   std::to_string(victim) + ",")));
  }
}

TEST_P(Buffers, MissingData) {
  deliver(0, 0, 1000);
  EXPECT_THAT(in_->mismatch(sent_),
              Optional(HasSubstr("3 of 1003 bytes wrong, first at offset 1000, last at 1002")));
  EXPECT_THAT(in_->mismatch(sent_), Optional(HasSubstr("never written")));
}

TEST_P(Buffers, ShiftedData) {
  deliver(0, 0, kSize);
  deliver(103, 100, 500);
  EXPECT_THAT(in_->mismatch(sent_), Optional(HasSubstr("this message, shifted by 3 bytes")));
}

TEST_P(Buffers, SwappedFragments) {
  deliver(0, 0, kSize);
  deliver(0, 256, 256);
  deliver(256, 0, 256);
  EXPECT_THAT(in_->mismatch(sent_), Optional(HasSubstr("this message, shifted by -256 bytes")));
}

TEST_P(Buffers, AnotherMessage) {
  out_->fill(Pattern(1, 2, 6));
  deliver(0, 0, kSize);
  EXPECT_THAT(in_->mismatch(sent_), Optional(HasSubstr("looks like message 6 from rank 2")));
}

TEST_P(Buffers, Zeros) {
  deliver(0, 0, kSize);
  const std::array<char, 40> zeros{};
  copy(in_->data() + 9, zeros.data(), zeros.size());
  EXPECT_THAT(in_->mismatch(sent_), Optional(HasSubstr("looks like zeros")));
}

TEST_P(Buffers, ACopyThatRunsOverEitherEnd) {
  deliver(-2, -2, kSize + 3);
  EXPECT_THAT(in_->mismatch(sent_), Optional(HasSubstr("2 bytes written before the start")));
  EXPECT_THAT(in_->mismatch(sent_), Optional(HasSubstr("1 bytes written past the end")));
}

#ifdef GAMUT_HAVE_CUDA
constexpr auto kKinds = kAllMemory;
#else
constexpr std::array<Memory, 1> kKinds{Memory::host};
#endif
INSTANTIATE_TEST_SUITE_P(EachKind, Buffers, testing::ValuesIn(kKinds),
                         [](const auto& kind) { return std::string(name(kind.param)); });

}  // namespace
}  // namespace gamut
