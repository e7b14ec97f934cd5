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

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/harness/cli/[^/]*$")
add_library(gamut_harness STATIC ${sources})
# Long logs and large results pass through these files.
set_source_files_properties(commands/diagnose/log_reader.cpp commands/diagnose/log_scanner.cpp record/json_reader.cpp
  record/results_json.cpp record/stored.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(gamut_harness SYSTEM PUBLIC "${RAPIDJSON_INCLUDE_DIR}")
gamut_compile_by_folder(gamut_harness)
target_include_directories(gamut_harness PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(gamut_harness
  PUBLIC fmt::fmt Threads::Threads ZLIB::ZLIB
  PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml re2::re2 tomlplusplus::tomlplusplus resolv)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gamut ${cli_sources})
gamut_compile_by_folder(gamut)
target_link_libraries(gamut PRIVATE gamut_harness CLI11::CLI11)
target_compile_definitions(gamut_harness PUBLIC GAMUT_VERSION="${PROJECT_VERSION}")
set_target_properties(gamut PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(tools gamut)

file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/data" "${GAMUT_SHARE_DIR}/data" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/cmake" "${GAMUT_SHARE_DIR}/cmake" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/results/known-issues.toml" "${GAMUT_SHARE_DIR}/known-issues.toml" SYMBOLIC)
