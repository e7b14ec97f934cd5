add_library(gamut_omni_path MODULE omni_path.cpp)
target_link_libraries(gamut_omni_path PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(gamut_omni_path PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/standins" OUTPUT_NAME omni-path)
add_dependencies(tools gamut_omni_path)
file(WRITE "${PROJECT_BINARY_DIR}/lib/standins/hfi1_0/state" "4: ACTIVE\n")
