find_package(GTest CONFIG REQUIRED)
set(GAMUT_PYTHON "" CACHE FILEPATH "A Python with pytest and jsonschema, for the end-to-end tests")
add_custom_target(own_tests DEPENDS tools)

function(gamut_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${arg_LIBRARIES} GTest::gmock_main GTest::gmock GTest::gtest)
  target_compile_options(${name}_tests PRIVATE -O0)
  add_dependencies(own_tests ${name}_tests)
  add_test(NAME unit/${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(unit/${name} PROPERTIES LABELS self TIMEOUT 120)
endfunction()

gamut_unit_tests(harness
  SOURCES unit/input_test.cpp unit/judge_test.cpp unit/scheduler_test.cpp unit/support_test.cpp
  LIBRARIES gamut_harness)
target_compile_features(harness_tests PRIVATE cxx_std_20)
target_compile_definitions(harness_tests PRIVATE GAMUT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

gamut_unit_tests(model SOURCES unit/model_test.cpp LIBRARIES gamut_support)
gamut_unit_tests(kernels SOURCES unit/kernels_test.cpp LIBRARIES gamut_kernels)
if(GAMUT_HAVE_CUDA)
  gamut_unit_tests(softgpu SOURCES unit/softgpu_test.cpp
    LIBRARIES softgpu_driver softgpu_control gamut_cuda_headers ${CMAKE_DL_LIBS})
  target_include_directories(softgpu_tests PRIVATE ../softgpu)
  add_custom_target(softgpu_checks DEPENDS softgpu_tests driver_suite softgpu_cudart11 softgpu_cudart12 softgpu_cudart13)
  target_compile_definitions(kernels_tests PRIVATE GAMUT_HAVE_CUDA)
  set_tests_properties(unit/kernels unit/softgpu PROPERTIES
    ENVIRONMENT "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:softgpu_driver>")
endif()

# Code that `gamut` and the end-to-end tests build with each stack's wrapper, and the variant of kernels/ that
# this build does not use. Compiling it here too puts it under the warnings and under clang-tidy.
find_program(GAMUT_LINT_MPICXX NAMES mpicxx.mpich mpicxx)
if(GAMUT_LINT_MPICXX)
  execute_process(COMMAND "${GAMUT_LINT_MPICXX}" -show OUTPUT_VARIABLE wrapper_line)
  string(REGEX MATCHALL "-I[^ ]+" mpi_includes "${wrapper_line}")
  list(TRANSFORM mpi_includes REPLACE "^-I" "")
  file(GLOB suite_sources CONFIGURE_DEPENDS ../suites/*/*.cpp)
  list(FILTER suite_sources EXCLUDE REGEX "/suites/(support|driver)/")
  file(GLOB other_sources CONFIGURE_DEPENDS ../suites/support/mpi_*.cpp injector/*.cpp programs/lying_driver.cpp)
  add_library(mpi_code OBJECT ${suite_sources} ${other_sources} ../kernels/device_none.cpp)
  if(GAMUT_HAVE_CUDA)
    target_sources(mpi_code PRIVATE programs/exchange.cpp)
    target_link_libraries(mpi_code PRIVATE gamut_cuda_headers)
  endif()
  target_include_directories(mpi_code SYSTEM PRIVATE ${mpi_includes})
  target_compile_definitions(mpi_code PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_compile_options(mpi_code PRIVATE -O0)
  target_link_libraries(mpi_code PRIVATE gamut_support)
  add_dependencies(own_tests mpi_code)
endif()

if(GAMUT_PYTHON)
  file(GLOB scripts CONFIGURE_DEPENDS end_to_end/test_*.py)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/test_(.*)\\.py" "end_to_end/\\1" test "${script}")
    add_test(NAME ${test} COMMAND "${GAMUT_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider "${script}")
    set_tests_properties(${test} PROPERTIES LABELS self TIMEOUT 900 RUN_SERIAL ON SKIP_RETURN_CODE 77
      ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/injector:${CMAKE_CURRENT_SOURCE_DIR}/calls;GAMUT_BUILD=${PROJECT_BINARY_DIR};GAMUT_CMAKE=${CMAKE_COMMAND}")
  endforeach()
endif()
