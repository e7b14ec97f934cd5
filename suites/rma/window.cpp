#include "suites/rma/window.h"

#include "suites/lib/mpi/procedure.h"

namespace gamut {
namespace {

constexpr int kUnit = 4;

Owned<MPI_Group> group_of(Case& c, int rank) {
  Owned<MPI_Group> all(MPI_Group_free);
  Owned<MPI_Group> one(MPI_Group_free);
  REQUIRE_MPI(MPI_Comm_group(c.comm(), all.out()));
  REQUIRE_MPI(MPI_Group_incl(all.get(), 1, &rank, one.out()));
  return one;
}

}  // namespace

bool shares_memory(Case& c) {
  Owned<MPI_Comm> node(MPI_Comm_free);
  int size = 0;
  REQUIRE_MPI(MPI_Comm_split_type(c.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.out()));
  REQUIRE_MPI(MPI_Comm_size(node.get(), &size));
  if (size != c.size()) c.unsupported("the MPI says that the ranks share no memory");
  return size == c.size();
}

// The window includes the image's margins.
Window::Window(Case& c, Flavour flavour, const std::string& call, Sync sync, Memory memory, std::size_t size)
    : c_(c), flavour_(flavour), sync_(sync), addresses_(c.size()) {
  const Procedure make(call);
  const auto bytes = static_cast<MPI_Aint>(size + 2 * Image::kMargin);
  if (flavour == Flavour::allocate || flavour == Flavour::shared) {
    void* base = nullptr;
    make(bytes, Count(kUnit), MPI_INFO_NULL, c.comm(), &base, window_.out());
    mirror_.emplace(base);
  } else {
    std::uint8_t* base = mirror_.emplace(c, memory, size).data() - Image::kMargin;
    if (flavour == Flavour::create) make(base, bytes, Count(kUnit), MPI_INFO_NULL, c.comm(), window_.out());
    if (flavour == Flavour::dynamic) {
      REQUIRE_MPI(MPI_Win_create_dynamic(MPI_INFO_NULL, c.comm(), window_.out()));
      REQUIRE_MPI(MPI_Win_set_errhandler(get(), MPI_ERRORS_RETURN));
      make(get(), base, bytes);
      REQUIRE_MPI(MPI_Get_address(base, &addresses_[c.rank()]));
      PMPI_Allgather(MPI_IN_PLACE, 0, MPI_AINT, addresses_.data(), 1, MPI_AINT, c.comm());
    }
  }
  REQUIRE_MPI(MPI_Win_set_errhandler(get(), MPI_ERRORS_RETURN));
}

MPI_Aint Window::displacement(int target, std::size_t offset) const {
  const auto bytes = static_cast<MPI_Aint>(Image::kMargin + offset);
  return flavour_ == Flavour::dynamic ? addresses_[target] + bytes : bytes / kUnit;
}

// The lock is for the separate memory model, in which it brings the window's two copies together.
void Window::access_locally(const std::function<void()>& access) {
  if (sync_ == Sync::fence || sync_ == Sync::pscw) return access();
  PMPI_Barrier(c_.comm());
  if (is_locked_) {
    REQUIRE_MPI(MPI_Win_sync(get()));
    access();
    PMPI_Barrier(c_.comm());
    REQUIRE_MPI(MPI_Win_unlock_all(get()));
    is_locked_ = false;
    return;
  }
  REQUIRE_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, c_.rank(), 0, get()));
  access();
  REQUIRE_MPI(MPI_Win_unlock(c_.rank(), get()));
  PMPI_Barrier(c_.comm());
}

void Window::load(const Image& image) {
  access_locally([&] { mirror_->load(image); });
}

std::optional<std::string> Window::mismatch() {
  std::optional<std::string> wrong;
  access_locally([&] { wrong = mirror_->mismatch(); });
  return wrong;
}

void Window::open(int target, int origin) {
  switch (sync_) {
    case Sync::fence:
      return REQUIRE_MPI(MPI_Win_fence(MPI_MODE_NOPRECEDE, get()));
    case Sync::pscw:
      REQUIRE_MPI(MPI_Win_post(group_of(c_, origin).get(), 0, get()));
      return REQUIRE_MPI(MPI_Win_start(group_of(c_, target).get(), 0, get()));
    case Sync::lock:
      return REQUIRE_MPI(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, get()));
    case Sync::flush:
      is_locked_ = true;
      return REQUIRE_MPI(MPI_Win_lock_all(0, get()));
  }
}

void Window::close(int target) {
  switch (sync_) {
    case Sync::fence:
      return REQUIRE_MPI(MPI_Win_fence(MPI_MODE_NOSUCCEED, get()));
    case Sync::pscw:
      REQUIRE_MPI(MPI_Win_complete(get()));
      return REQUIRE_MPI(MPI_Win_wait(get()));
    case Sync::lock:
      return REQUIRE_MPI(MPI_Win_unlock(target, get()));
    case Sync::flush:
      return REQUIRE_MPI(MPI_Win_flush(target, get()));
  }
}

void Window::detach() {
  if (flavour_ != Flavour::dynamic) return;
  PMPI_Barrier(c_.comm());
  REQUIRE_MPI(MPI_Win_detach(get(), mirror_->data() - Image::kMargin));
}

}  // namespace gamut
