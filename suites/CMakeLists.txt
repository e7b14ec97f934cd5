# Code that needs no MPI is built here, once. The rest is built by `gamut`, for each stack with its own
# compiler wrapper, by the recipe that this file writes.
find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(gamut_support STATIC
  support/amr/checks.cpp
  support/amr/exchange.cpp
  support/amr/field.cpp
  support/amr/mesh.cpp
  support/amr/problem.cpp
  support/amr/simulation.cpp
  support/amr/transfers.cpp
  support/catalog.cpp
  support/core_sharing.cpp
  support/descriptors.cpp
  support/event_stream.cpp
  support/model/image.cpp
  support/model/random_types.cpp
  support/model/reduction.cpp
  support/model/survey.cpp
  support/model/type_tree.cpp
  support/options.cpp
  support/process_facts.cpp
  support/reach.cpp
  support/reporter.cpp
  support/runner.cpp
  support/signal_report.cpp
  support/workspace.cpp)
target_link_libraries(gamut_support PUBLIC gamut_kernels GTest::gtest PRIVATE nlohmann_json::nlohmann_json)
gamut_compile_by_folder(gamut_support)
add_dependencies(tools gamut_support)

if(GAMUT_HAVE_CUDA)
  add_subdirectory(driver)
endif()

# Each other folder is a suite, and support/mpi_*.cpp go into all of them.
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${GAMUT_SHARE_DIR}/suites" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/kernels" "${GAMUT_SHARE_DIR}/kernels" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/softgpu/include/softgpu" "${GAMUT_SHARE_DIR}/softgpu" SYMBOLIC)

set(cudart "")
if(GAMUT_HAVE_CUDA)
  set(cudart "${GAMUT_CUDART_LIBRARY}")
endif()
set(include_dirs "$<TARGET_PROPERTY:GTest::gtest,INTERFACE_INCLUDE_DIRECTORIES>")
file(GENERATE OUTPUT "${GAMUT_SHARE_DIR}/recipe.toml" CONTENT "\
compiler = '''${CMAKE_CXX_COMPILER}'''
cmake = '''${CMAKE_COMMAND}'''
ctest = '''${CMAKE_CTEST_COMMAND}'''
include_dirs = ['''$<JOIN:${include_dirs},'''$<COMMA> '''>''']
libraries = [
  '''$<TARGET_FILE:gamut_support>''',
  '''$<TARGET_FILE:gamut_kernels>''',
  '''$<TARGET_FILE:GTest::gtest>''',
  $<$<BOOL:${cudart}>:'''${cudart}'''>
]
")
