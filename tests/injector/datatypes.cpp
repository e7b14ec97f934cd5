// Faults of datatypes and of packing.
#include <algorithm>

#include "injector.h"

namespace injector {
extern "C" {

int MPI_Type_vector(int count, int blocklength, int stride, MPI_Datatype oldtype, MPI_Datatype* newtype) {
  return PMPI_Type_vector(count, blocklength, is_on("stride_loses_sign") ? std::abs(stride) : stride, oldtype,
                          newtype);
}

int MPI_Type_create_resized(MPI_Datatype oldtype, MPI_Aint lb, MPI_Aint extent, MPI_Datatype* newtype) {
  return PMPI_Type_create_resized(oldtype, is_on("lower_bound_ignored") ? 0 : lb, extent, newtype);
}

int MPI_Type_create_subarray(int ndims, const int* array_of_sizes, const int* array_of_subsizes,
                             const int* array_of_starts, int order, MPI_Datatype oldtype,
                             MPI_Datatype* newtype) {
  return PMPI_Type_create_subarray(ndims, array_of_sizes, array_of_subsizes, array_of_starts,
                                   is_on("fortran_order_ignored") ? MPI_ORDER_C : order, oldtype, newtype);
}

int MPI_Type_create_indexed_block(int count, int blocklength, const int* array_of_displacements,
                                  MPI_Datatype oldtype, MPI_Datatype* newtype) {
  std::vector<int> places(array_of_displacements, array_of_displacements + count);
  if (is_on("blocks_sorted")) std::sort(places.begin(), places.end());
  return PMPI_Type_create_indexed_block(count, blocklength, places.data(), oldtype, newtype);
}

int MPI_Type_create_hindexed(int count, const int* array_of_blocklengths,
                             const MPI_Aint* array_of_displacements, MPI_Datatype oldtype,
                             MPI_Datatype* newtype) {
  std::vector<MPI_Aint> places(array_of_displacements, array_of_displacements + count);
  for (MPI_Aint& place : places) place = is_on("displacement_in_32_bits") ? static_cast<int>(place) : place;
  return PMPI_Type_create_hindexed(count, array_of_blocklengths, places.data(), oldtype, newtype);
}

int MPI_Pack(const void* inbuf, int incount, MPI_Datatype datatype, void* outbuf, int outsize, int* position,
             MPI_Comm comm) {
  const int start = is_on("pack_position_ignored") ? *position : 0;
  *position -= start;
  const int result = PMPI_Pack(inbuf, incount, datatype, outbuf, outsize, position, comm);
  *position += start;
  return result;
}

int MPI_Pack_external(const char* datarep, const void* inbuf, int incount, MPI_Datatype datatype,
                      void* outbuf, MPI_Aint outsize, MPI_Aint* position) {
  if (!is_on("external32_not_swapped"))
    return PMPI_Pack_external(datarep, inbuf, incount, datatype, outbuf, outsize, position);
  int end = static_cast<int>(*position);
  const int result =
      PMPI_Pack(inbuf, incount, datatype, outbuf, static_cast<int>(outsize), &end, MPI_COMM_SELF);
  *position = end;
  return result;
}

}  // extern "C"
}  // namespace injector
