# Makes a CMake project compile its CUDA source for softgpu:  cmake --toolchain "$(gamut toolkit)/toolchain.cmake"
set(CMAKE_CUDA_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/nvcc" CACHE FILEPATH "CUDA compiler" FORCE)
set(CUDAToolkit_ROOT "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "CUDA toolkit" FORCE)
set(CUDA_TOOLKIT_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "CUDA toolkit, for FindCUDA" FORCE)
# Kokkos compiles its CUDA code with the C++ compiler.
set(CMAKE_CXX_COMPILER "${CMAKE_CURRENT_LIST_DIR}/bin/clang++" CACHE FILEPATH "C++ compiler")
# A static runtime would need no RPATH, so CMake would give none for the shared runtime that takes its place.
list(APPEND CMAKE_BUILD_RPATH "${CMAKE_CURRENT_LIST_DIR}/lib64")
list(APPEND CMAKE_INSTALL_RPATH "${CMAKE_CURRENT_LIST_DIR}/lib64")
