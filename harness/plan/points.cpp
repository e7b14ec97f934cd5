#include "harness/plan/points.h"

namespace gamut {
namespace {

std::vector<Placement> placements_for(Fault fault, const Matrix& matrix, Device device, std::size_t gpus) {
  std::vector<Placement> chosen = matrix.placements;
  if (chosen.empty()) {
    chosen = {fault == Fault::no_peer_access ? Placement::same_node : Placement::same_gpu};
    if (device.is_real_gpu() && gpus > 1) chosen.push_back(Placement::same_node);
    if (matrix.nodes > 1) chosen.push_back(Placement::cross_node);
  }
  if (device.has_gpu()) return chosen;
  // Without GPUs, all placements on one node are the same.
  const auto is_on_one_node = [](Placement each) { return each != Placement::cross_node; };
  if (std::erase_if(chosen, is_on_one_node) != 0) chosen.insert(chosen.begin(), Placement::same_node);
  return chosen;
}

}  // namespace

std::string MatrixPoint::id(const std::string& stack, Device device) const {
  const bool is_usual_placement = placement == Placement::same_gpu ||
                                  (!device.has_gpu() && placement != Placement::cross_node) ||
                                  launcher == kNoLauncher;
  return join({stack, ucx_tls.empty() ? transport : transport + ":" + ucx_tls,
               is_usual_placement ? launcher : launcher + ":" + name(placement),
               fault == Fault::none ? name(device) : name(device) + ":" + name(fault)},
              "/");
}

std::vector<MatrixPoint> transport_points(const std::string& launcher, const StackSpec& spec,
                                          const Strings& offered, const PlanOptions& options) {
  Strings transports = spec.transports;
  if (transports.empty()) transports = options.transports;
  if (transports.empty()) transports = offered;
  if (transports.empty()) transports = {kDefaultTransport};
  std::vector<MatrixPoint> points;
  for (const std::string& transport : transports) {
    if (!options.transports.empty() && !contains(options.transports, transport)) continue;
    const Strings variants = transport == "ucx" && !spec.ucx_tls.empty() ? spec.ucx_tls : Strings{""};
    for (const std::string& ucx_tls : variants) points.push_back({transport, ucx_tls, launcher});
  }
  if (options.is_survey && launcher != spec.launchers.front() && !points.empty()) points.resize(1);
  return points;
}

std::vector<MatrixPoint> with_placements_and_faults(const std::vector<MatrixPoint>& points,
                                                    const Matrix& matrix, Device device, std::size_t gpus) {
  std::vector<MatrixPoint> all;
  for (const MatrixPoint& point : points) {
    for (const Fault fault : matrix.faults) {
      for (const Placement placement : placements_for(fault, matrix, device, gpus))
        all.push_back({point.transport, point.ucx_tls, point.launcher, placement, fault});
    }
  }
  return all;
}

bool is_asked_for(const MatrixPoint& point, Device device, const StackSpec& spec, const Matrix& matrix,
                  const PlanOptions& options) {
  const bool is_extra_placement =
      device.is_real_gpu() && matrix.placements.empty() && point.placement == Placement::same_node;
  const bool is_named = !spec.transports.empty() || !options.transports.empty() || !point.ucx_tls.empty() ||
                        point.placement == Placement::cross_node;
  return (is_named || point.transport == kDefaultTransport) && !is_extra_placement;
}

}  // namespace gamut
