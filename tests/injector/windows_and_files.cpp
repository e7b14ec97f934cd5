// Faults of one-sided calls and of MPI-IO.
#include <unistd.h>

#include <functional>
#include <utility>

#include "injector.h"

namespace injector {
namespace {

std::function<void()> at_unlock;

}  // namespace

extern "C" {

int MPI_Accumulate(const void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
                   MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op,
                   MPI_Win win) {
  return PMPI_Accumulate(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,
                         is_on("target_type_ignored") ? origin_datatype : target_datatype,
                         is_on("long_accumulate_replaces") && origin_count > 4096 ? MPI_REPLACE : op, win);
}

int MPI_Fetch_and_op(const void* origin_addr, void* result_addr, MPI_Datatype datatype, int target_rank,
                     MPI_Aint target_disp, MPI_Op op, MPI_Win win) {
  if (is_on("fetch_after_op")) {
    PMPI_Accumulate(origin_addr, 1, datatype, target_rank, target_disp, 1, datatype, op, win);
    op = MPI_NO_OP;
  }
  if (!is_on("fetch_not_atomic") || datatype != MPI_LONG)
    return PMPI_Fetch_and_op(origin_addr, result_addr, datatype, target_rank, target_disp, op, win);
  PMPI_Fetch_and_op(origin_addr, result_addr, datatype, target_rank, target_disp, MPI_NO_OP, win);
  PMPI_Win_flush(target_rank, win);
  usleep(1000);
  return PMPI_Accumulate(origin_addr, 1, datatype, target_rank, target_disp, 1, datatype, op, win);
}

int MPI_Compare_and_swap(const void* origin_addr, const void* compare_addr, void* result_addr,
                         MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win) {
  if (is_on("always_swaps"))
    return PMPI_Fetch_and_op(origin_addr, result_addr, datatype, target_rank, target_disp, MPI_REPLACE, win);
  return PMPI_Compare_and_swap(origin_addr, compare_addr, result_addr, datatype, target_rank, target_disp,
                               win);
}

int MPI_Rget(void* origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
             MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win,
             MPI_Request* request) {
  if (!is_on("rget_completes_early"))
    return PMPI_Rget(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,
                     target_datatype, win, request);
  at_unlock = [=] {
    PMPI_Get(origin_addr, origin_count, origin_datatype, target_rank, target_disp, target_count,
             target_datatype, win);
  };
  *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}

int MPI_Win_unlock(int rank, MPI_Win win) {
  if (at_unlock) std::exchange(at_unlock, nullptr)();
  return PMPI_Win_unlock(rank, win);
}

int MPI_File_set_view(MPI_File fh, MPI_Offset disp, MPI_Datatype etype, MPI_Datatype filetype,
                      const char* datarep, MPI_Info info) {
  return PMPI_File_set_view(fh, is_on("view_displacement_ignored") ? 0 : disp, etype, filetype, datarep,
                            info);
}

int MPI_File_read_at(MPI_File fh, MPI_Offset offset, void* buf, int count, MPI_Datatype datatype,
                     MPI_Status* status) {
  const int result = PMPI_File_read_at(fh, offset, buf, count, datatype, status);
  if (is_on("short_read_hidden") && status != MPI_STATUS_IGNORE)
    PMPI_Status_set_elements(status, datatype, count);
  return result;
}

int MPI_File_write_at(MPI_File fh, MPI_Offset offset, const void* buf, int count, MPI_Datatype datatype,
                      MPI_Status* status) {
  return PMPI_File_write_at(fh, is_on("offset_in_32_bits") ? static_cast<int>(offset) : offset, buf, count,
                            datatype, status);
}

int MPI_File_write(MPI_File fh, const void* buf, int count, MPI_Datatype datatype, MPI_Status* status) {
  if (!is_on("pointer_not_advanced")) return PMPI_File_write(fh, buf, count, datatype, status);
  MPI_Offset position = 0;
  PMPI_File_get_position(fh, &position);
  return PMPI_File_write_at(fh, position, buf, count, datatype, status);
}

}  // extern "C"
}  // namespace injector
