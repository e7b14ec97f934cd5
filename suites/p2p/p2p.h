// What the families of point-to-point cases share. In a case named a_to_b, messages leave memory of kind a
// and arrive in memory of kind b.
#pragma once

#include <vector>

#include "suites/support/mirror.h"

#include "suites/lib/mpi/procedure.h"
#include "suites/support/transfer.h"

namespace gamut {

// After the empty message there is an odd size for each protocol: short, eager, rendezvous, and a pipeline of
// fragments.
inline constexpr std::array<std::size_t, 7> kSizes{0, 1, 61, 3001, 20_KiB + 3, 300_KiB + 5, 1_MiB + 7};

using Borrowed = std::shared_ptr<Buffer>;

inline Borrowed outgoing(Case& c, Memory memory, std::size_t size, int message) {
  Borrowed buffer = c.borrow(memory, size);
  buffer->fill(c.pattern(c.rank(), message));
  return buffer;
}

inline Borrowed incoming(Case& c, Memory memory, std::size_t size, int from, int message) {
  Borrowed buffer = c.borrow(memory, size);
  buffer->poison(c.pattern(from, message));
  return buffer;
}

inline MPI_Request begin_send(Case& c, const Buffer& out, int to, int tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  REQUIRE_MPI(MPI_Isend(out.data(), out.count(), MPI_BYTE, to, tag, c.comm(), &request));
  return request;
}

inline MPI_Request begin_receive(Case& c, Buffer& in, int from, int tag) {
  MPI_Request request = MPI_REQUEST_NULL;
  REQUIRE_MPI(MPI_Irecv(in.data(), in.count(), MPI_BYTE, from, tag, c.comm(), &request));
  return request;
}

inline MPI_Status wait_for(MPI_Request request) {
  MPI_Status status;
  REQUIRE_MPI(MPI_Wait(&request, &status));
  return status;
}

inline void wait_for_all(std::vector<MPI_Request>& requests) {
  REQUIRE_MPI(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
}

void define_mode_cases(Catalog& catalog);
void define_matching_cases(Catalog& catalog);
void define_request_cases(Catalog& catalog);
void define_strided_cases(Catalog& catalog);

}  // namespace gamut
