// This file replaces kernels.cu in a build without nvcc, whose kernels run only on the CPU and on softgpu.
#include <stdexcept>

#include "kernels/cuda/cuda_gpu.h"

namespace gamut {
namespace {

constexpr const char* kNoNvcc = "Gamut was built without nvcc";

}  // namespace

bool CudaGpu::has_kernels() const {
  return false;
}

bool CudaGpu::has_kernels_for_softgpu() const {
  return false;
}

void CudaGpu::run(const Fill& /*fill*/, Span /*span*/) {
  throw std::runtime_error(kNoNvcc);
}

void CudaGpu::run(const Check& /*check*/, Span /*span*/, WrongBytes& /*wrong*/) {
  throw std::runtime_error(kNoNvcc);
}

void CudaGpu::enqueue(const Resample& /*kernel*/, const double* /*from*/, double* /*to*/) {
  throw std::runtime_error(kNoNvcc);
}

void CudaGpu::enqueue(const FaceFlux& /*kernel*/, const double* /*from*/, double* /*to*/) {
  throw std::runtime_error(kNoNvcc);
}

void CudaGpu::enqueue(const ApplyFlux& /*kernel*/, const double* /*from*/, double* /*to*/) {
  throw std::runtime_error(kNoNvcc);
}

}  // namespace gamut
