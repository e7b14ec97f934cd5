// Checks a file against a snapshot that was computed without the file, and without MPI.
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "suites/amr/hdf5/format.h"

namespace gamut::hdf5 {
namespace {

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte)
    number = number << 8 | static_cast<unsigned char>(*byte);
  return number;
}

// The superblock is read by hand, because HDF5 opens some files that are unclosed or too long. The offsets
// are those of version 3 of the superblock, in the HDF5 File Format Specification.
void check_superblock(const std::string& path) {
  constexpr std::string_view kSignature = "\x89HDF\r\n\x1a\n";
  constexpr std::size_t kVersionAt = 8;
  constexpr std::size_t kFlagsAt = 11;
  constexpr std::size_t kEndAt = 28;
  constexpr std::size_t kSize = 48;
  std::ifstream file(path, std::ios::binary);
  require(file.is_open(), "it is missing");
  const std::uintmax_t size = std::filesystem::file_size(path);
  require(size != 0, "it is empty");
  std::string start(kSize, '\0');
  file.read(start.data(), kSize);
  require(start.compare(0, kSignature.size(), kSignature) == 0, "file signature not found");
  require(size >= kSize, "it is truncated within its superblock");
  require(start[kVersionAt] == 3, "its superblock has another version than was asked for");
  require(start[kFlagsAt] == 0, "it was never closed");
  const std::uint64_t end = little_endian(std::string_view(start).substr(kEndAt, sizeof(std::uint64_t)));
  require(size == end, std::string(size < end ? "it is truncated" : "it is too long") + ": it has " +
                           std::to_string(size) + " bytes, and says that it has " + std::to_string(end));
}

void check_attributes(hid_t file, const amr::Snapshot& whole) {
  Attributes expected = attributes_of(whole);
  expected[kComplete] = {1};
  for (const auto& [name, values] : expected)
    require(read_attribute(file, name) == values, "its attribute '" + name + "' has another value");
  const Id root = OPENED_H5(H5Gopen2(file, "/", H5P_DEFAULT));
  hsize_t count = 0;
  const auto pass_over = [](hid_t, const char*, const H5A_info_t*, void*) -> herr_t { return 0; };
  REQUIRE_H5(H5Aiterate2(root, H5_INDEX_NAME, H5_ITER_NATIVE, &count, pass_over, nullptr));
  require(count == expected.size(), "it has attributes that nobody wrote");
}

template <typename Value>
std::vector<Value> read_dataset(hid_t file, const std::string& name, hid_t stored_type, const Shape& shape,
                                DataLayout layout) {
  require(REQUIRE_H5(H5Lexists(file, name.c_str(), H5P_DEFAULT)) != 0, "it lacks the dataset '" + name + "'");
  const Id dataset = OPENED_H5(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  const std::string subject = "its dataset '" + name + "' has another ";
  require(REQUIRE_H5(H5Tequal(OPENED_H5(H5Dget_type(dataset)), stored_type)) != 0, subject + "type");
  require(shape_of(dataset) == shape, subject + "shape");
  require(H5Pget_layout(OPENED_H5(H5Dget_create_plist(dataset))) ==
              (layout == DataLayout::chunked ? H5D_CHUNKED : H5D_CONTIGUOUS),
          subject + "layout");
  std::vector<Value> values(REQUIRE_H5(H5Sget_simple_extent_npoints(OPENED_H5(H5Dget_space(dataset)))));
  REQUIRE_H5(H5Dread(dataset, std::is_same_v<Value, int> ? H5T_NATIVE_INT : H5T_NATIVE_DOUBLE, H5S_ALL,
                     H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
}

std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

void check_values(const std::vector<double>& found, const amr::Snapshot& whole, int variable) {
  const std::vector<double>& expected = whole.variables[variable];
  const Triple cells = whole.mesh.domain().cells();
  std::ostringstream first;
  first.precision(17);
  std::size_t wrong = 0;
  for (std::size_t at = 0; at < expected.size(); ++at) {
    if (bits_of(found[at]) == bits_of(expected[at]) || wrong++ != 0) continue;
    first << "cell " << amr::spelled(cells.position(static_cast<int>(at % cells.product()))) << " of "
          << whole.mesh.blocks()[at / cells.product()].name() << ": " << found[at] << ", not "
          << expected[at];
  }
  require(wrong == 0, std::to_string(wrong) + " of " + std::to_string(expected.size()) + " values of " +
                          variable_name(variable) + " are wrong, first in " + first.str());
}

}  // namespace

void verify_file(const std::string& path, const amr::Snapshot& whole, DataLayout layout) {
  check_superblock(path);
  const Id file = OPENED_H5(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  check_attributes(file, whole);
  const amr::Mesh& mesh = whole.mesh;
  const Shape table{static_cast<hsize_t>(mesh.size()), kNumbersPerBlock};
  require(read_dataset<int>(file, kBlocks, H5T_STD_I32LE, table, DataLayout::contiguous) == block_table(mesh),
          "it names other blocks than the mesh has");
  for (int v = 0; v < kVariables; ++v) {
    check_values(read_dataset<double>(file, variable_name(v), H5T_IEEE_F64LE,
                                      variable_shape(mesh.domain(), mesh.size()), layout),
                 whole, v);
  }
  H5G_info_t root{};
  REQUIRE_H5(H5Gget_info(file, &root));
  require(root.nlinks == 1 + kVariables, "it has objects that nobody wrote");
}

}  // namespace gamut::hdf5
