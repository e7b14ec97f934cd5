# The project whose tests an image's `ctest` runs: those of the matrix that $GAMUT_MATRIX names.
cmake_minimum_required(VERSION 3.18)
project(Image CXX)
find_package(Gamut REQUIRED)
enable_testing()
gamut_add_matrix()
