// What the writer, the reader and the verifier of a snapshot agree on.
#pragma once

#include <map>

#include "suites/amr/hdf5/handles.h"
#include "suites/amr/snapshot_files.h"

namespace gamut::hdf5 {

using Shape = std::vector<hsize_t>;
using Attributes = std::map<std::string, std::vector<int>>;

constexpr const char* kBlocks = "blocks";
constexpr const char* kComplete = "complete";  // This attribute is written last.
constexpr int kNumbersPerBlock = 4;

inline Attributes attributes_of(const amr::Snapshot& snapshot) {
  const amr::Domain& domain = snapshot.mesh.domain();
  return {{"cycle", {snapshot.cycle}},
          {"dimensions", {domain.dimensions}},
          {"finest_level", {domain.finest_level}},
          {"periodic", {domain.periodic.begin(), domain.periodic.end()}},
          {"roots", {domain.roots[0], domain.roots[1], domain.roots[2]}}};
}

inline std::vector<int> block_table(const amr::Mesh& mesh) {
  std::vector<int> table;
  for (const amr::Block& block : mesh.blocks())
    table.insert(table.end(), {block.level, block.at[0], block.at[1], block.at[2]});
  return table;
}

inline Shape variable_shape(const amr::Domain& domain, int blocks) {
  const Triple cells = domain.cells();
  const std::array shape{blocks, cells[2], cells[1], cells[0]};
  return {shape.begin(), shape.end()};
}

inline Shape shape_of(hid_t dataset) {
  const Id space = OPENED_H5(H5Dget_space(dataset));
  Shape shape(REQUIRE_H5(H5Sget_simple_extent_ndims(space)));
  REQUIRE_H5(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return shape;
}

inline std::vector<int> read_attribute(hid_t file, const std::string& name) {
  if (REQUIRE_H5(H5Aexists(file, name.c_str())) == 0)
    throw std::runtime_error("it lacks the attribute '" + name + "'");
  const Id attribute = OPENED_H5(H5Aopen(file, name.c_str(), H5P_DEFAULT));
  std::vector<int> values(REQUIRE_H5(H5Sget_simple_extent_npoints(OPENED_H5(H5Aget_space(attribute)))));
  REQUIRE_H5(H5Aread(attribute, H5T_NATIVE_INT, values.data()));
  return values;
}

void verify_file(const std::string& path, const amr::Snapshot& whole, DataLayout layout);

}  // namespace gamut::hdf5
