cmake_minimum_required(VERSION 3.25)
project(Gamut VERSION 0.1.0 DESCRIPTION "GPU-Aware MPI Upgrade Tests" LANGUAGES CXX)

option(GAMUT_CUDA "Build the device cases and softgpu where CUDA's headers are found" ON)
option(GAMUT_BUILD_TESTS "Build the tests of Gamut itself" OFF)
option(GAMUT_WERROR "Treat compiler warnings as errors" OFF)
set(GAMUT_CXX_RUNTIME "" CACHE FILEPATH "For a package: the compiler's libstdc++.a, which makes up for an older compiler's at a site")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(GAMUT_SHARE_DIR "${PROJECT_BINARY_DIR}/share/gamut")
file(MAKE_DIRECTORY "${GAMUT_SHARE_DIR}")

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>")
if(GAMUT_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
endif()

find_package(Threads REQUIRED)
include(cmake/ByFolder.cmake)
include(cmake/Cuda.cmake)

# This target builds all that `gamut` needs to test any stack. The default target also builds the suites for
# GAMUT_MATRIX.
add_custom_target(tools)

if(GAMUT_CXX_RUNTIME)
  # softgpu and the emulated card are loaded into programs that may have their own, older libstdc++.
  string(APPEND CMAKE_SHARED_LINKER_FLAGS " -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL")
  string(APPEND CMAKE_MODULE_LINKER_FLAGS " -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL")
endif()

add_subdirectory(softgpu)
add_subdirectory(kernels)
add_subdirectory(suites)
add_subdirectory(standins)
add_subdirectory(harness)

enable_testing()
include(cmake/MatrixTests.cmake)
if(GAMUT_BUILD_TESTS)
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
include(cmake/Package.cmake)
