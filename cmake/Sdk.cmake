# The CMakeLists.txt of `gamut bundle --sdk`. The harness is built already, so this builds only the suites.
cmake_minimum_required(VERSION 3.25)
project(GamutSdk NONE)
set(GAMUT_COMMAND "${PROJECT_SOURCE_DIR}/bin/gamut")
enable_testing()
include(share/gamut/cmake/MatrixTests.cmake)
