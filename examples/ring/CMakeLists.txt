cmake_minimum_required(VERSION 3.18)
project(Ring CXX)

find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Gamut REQUIRED)
enable_testing()

# The project's own cases, on each transport of its MPI.
gamut_add_suite(ring SOURCES cases.cpp)

# Tests that the project already has, which now need no GPU.
find_package(CUDAToolkit)
if(CUDAToolkit_FOUND)
  add_executable(pass_token pass_token.cpp)
  target_link_libraries(pass_token PRIVATE MPI::MPI_CXX CUDA::cudart)
  gamut_add_test(NAME pass_token RANKS 3 DEVICE soft COMMAND pass_token)

  add_executable(allocate allocate.cpp)
  target_link_libraries(allocate PRIVATE CUDA::cudart)
  add_test(NAME allocate COMMAND allocate)
  gamut_use_softgpu(allocate)
else()
  message(WARNING "pass_token and allocate are left out: they need CUDA's headers and runtime")
endif()
