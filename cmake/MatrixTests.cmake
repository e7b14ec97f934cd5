# Makes plain `ctest` run the matrix. The build installs the stacks and compiles their suites. The tests are
# listed only when CTest starts, because their names hold the device, which only a launched rank can tell.
set(GAMUT_MATRIX "" CACHE FILEPATH "The matrix file that ctest runs; without one, MPI_CXX_COMPILER or the MPI on PATH")
set(GAMUT_DEVICE "" CACHE STRING "auto, cuda, soft or none; without one, what the matrix says")
set(MPI_CXX_COMPILER "" CACHE STRING "The compiler wrapper of the MPI that ctest runs when there is no GAMUT_MATRIX")

set(GAMUT_COMMAND "${PROJECT_BINARY_DIR}/bin/gamut")
set(GAMUT_SELECTION "")
if(GAMUT_MATRIX AND MPI_CXX_COMPILER)
  message(WARNING "GAMUT_MATRIX chooses the stacks, so MPI_CXX_COMPILER is not used")
endif()
if(GAMUT_MATRIX)
  get_filename_component(matrix "${GAMUT_MATRIX}" ABSOLUTE)
  set(GAMUT_SELECTION "[==[${matrix}]==]")
elseif(MPI_CXX_COMPILER)
  set(GAMUT_SELECTION "--mpicxx [==[${MPI_CXX_COMPILER}]==]")
endif()
set(GAMUT_DEVICE_OPTION "")
if(GAMUT_DEVICE)
  set(GAMUT_DEVICE_OPTION "--device [==[${GAMUT_DEVICE}]==]")
endif()

configure_file(cmake/BuildStacks.cmake.in BuildStacks.cmake @ONLY)
add_custom_target(stacks ALL COMMAND "${CMAKE_COMMAND}" -P BuildStacks.cmake USES_TERMINAL VERBATIM)
add_dependencies(stacks tools)

configure_file(cmake/PlanTests.cmake.in PlanTests.cmake @ONLY)
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${PROJECT_BINARY_DIR}/PlanTests.cmake")
