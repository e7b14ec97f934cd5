find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/document.h REQUIRED)
# Debian 12's RE2 comes without a CMake package.
find_package(re2 CONFIG QUIET)
if(NOT TARGET re2::re2)
  find_path(RE2_INCLUDE_DIR re2/re2.h REQUIRED)
  find_library(RE2_LIBRARY re2 REQUIRED)
  add_library(re2::re2 UNKNOWN IMPORTED)
  set_target_properties(re2::re2 PROPERTIES
    IMPORTED_LOCATION "${RE2_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${RE2_INCLUDE_DIR}")
endif()

set(CMAKE_CXX_STANDARD 20)
# The harness spends its time waiting for ranks, and a fresh clone spends its time compiling the harness.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")

add_library(gamut_harness STATIC
  accept/acceptance.cpp
  accept/examiner.cpp
  accept/requirement.cpp
  benchmark/launches.cpp
  benchmark/scaling.cpp
  benchmark/transfers.cpp
  benchmark/upgrade.cpp
  bisect/bisect.cpp
  bisect/bug_report.cpp
  bisect/builds.cpp
  bisect/candidates.cpp
  bisect/environment_file.cpp
  bisect/evidence.cpp
  bisect/git.cpp
  bisect/search.cpp
  bisect/settings.cpp
  bisect/tester.cpp
  bisect/trial.cpp
  bisect/trials.cpp
  bundle/bundle.cpp
  bundle/packer.cpp
  compare/compare.cpp
  compare/comparison_report.cpp
  doctor/container.cpp
  doctor/doctor.cpp
  judge/diagnose.cpp
  judge/excuse.cpp
  judge/failure.cpp
  judge/full_disk.cpp
  judge/identify.cpp
  judge/printed_errors.cpp
  judge/result.cpp
  judge/start_up.cpp
  judge/status.cpp
  judge/verdicts.cpp
  knowledge/diagnosis.cpp
  knowledge/gpu_kind.cpp
  knowledge/installation.cpp
  knowledge/knowledge.cpp
  knowledge/known_defects.cpp
  knowledge/launcher.cpp
  launch/descendants.cpp
  launch/event_server.cpp
  launch/launch.cpp
  launch/outputs.cpp
  launch/recipe.cpp
  launch/shared_files.cpp
  launch/stacks.cpp
  launch/starvation.cpp
  launch/transcript.cpp
  logs/log_reader.cpp
  logs/log_report.cpp
  logs/log_scanner.cpp
  matrix/matrix.cpp
  page/answer.cpp
  page/case_store.cpp
  page/origins.cpp
  page/page.cpp
  plan/allocation.cpp
  plan/ctest_file.cpp
  plan/cuda_switch.cpp
  plan/device_files.cpp
  plan/gpus.cpp
  plan/kept_results.cpp
  plan/launching.cpp
  plan/narrowing.cpp
  plan/origin.cpp
  plan/patterns.cpp
  plan/plan_file.cpp
  plan/plan_secrets.cpp
  plan/planner.cpp
  plan/prepared.cpp
  plan/probe.cpp
  plan/reproducer.cpp
  plan/settings_files.cpp
  plan/whole_machine.cpp
  record/journal.cpp
  record/json_reader.cpp
  record/junit.cpp
  record/merge.cpp
  record/provenance.cpp
  record/reconstruction.cpp
  record/results.cpp
  record/results_json.cpp
  record/stamps.cpp
  record/stored.cpp
  report/answer.cpp
  report/answer_text.cpp
  report/calls.cpp
  report/colour.cpp
  report/columns.cpp
  report/exclusions.cpp
  report/findings.cpp
  report/listing.cpp
  report/markdown.cpp
  report/provenance_text.cpp
  report/table.cpp
  report/tally.cpp
  stacks/compile.cpp
  stacks/conda.cpp
  stacks/hdf5.cpp
  stacks/kokkos.cpp
  stacks/modules.cpp
  stacks/packages.cpp
  stacks/part.cpp
  stacks/stack.cpp
  support/files.cpp
  support/interrupt.cpp
  support/json_secrets.cpp
  support/log_file.cpp
  support/own_files.cpp
  support/process.cpp
  support/publication.cpp
  support/regex.cpp
  support/seal.cpp
  support/secrets.cpp
  support/text.cpp
  support/toml_depth.cpp
  support/toml_table.cpp
  support/version.cpp
  watch/observe.cpp
  watch/watch.cpp
  work/sampling.cpp
  work/scheduler.cpp
  work/way_round.cpp
  work/worker.cpp)
set_source_files_properties(logs/log_reader.cpp logs/log_scanner.cpp page/case_store.cpp record/json_reader.cpp record/stored.cpp
  PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(gamut_harness SYSTEM PRIVATE "${RAPIDJSON_INCLUDE_DIR}")
gamut_compile_by_folder(gamut_harness)
target_include_directories(gamut_harness PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(gamut_harness
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml re2::re2 tomlplusplus::tomlplusplus ZLIB::ZLIB)

set(with_cli11 cli/completion.cpp cli/grammar.cpp cli/main.cpp cli/options.cpp)
set(commands
  cli/benchmark_command.cpp
  cli/bisect_command.cpp
  cli/commands.cpp
  cli/execution.cpp
  cli/output_folder.cpp
  cli/records.cpp
  cli/run_commands.cpp
  cli/selection.cpp
  cli/stored_commands.cpp
  cli/submit.cpp)
add_executable(gamut ${with_cli11} ${commands})
target_link_libraries(gamut PRIVATE gamut_harness CLI11::CLI11)
target_compile_definitions(gamut PRIVATE GAMUT_VERSION="${PROJECT_VERSION}")
set_source_files_properties(${with_cli11} PROPERTIES UNITY_GROUP parsing)
set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
set_target_properties(gamut PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(tools gamut)

file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/data" "${GAMUT_SHARE_DIR}/data" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/cmake" "${GAMUT_SHARE_DIR}/cmake" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/results/known-issues.toml" "${GAMUT_SHARE_DIR}/known-issues.toml" SYMBOLIC)
