find_package(Kokkos REQUIRED)
# The Kokkos within Debian's Trilinos has the wrong folder in its target, and the right one in this variable.
if(Kokkos_INCLUDE_DIRS AND Kokkos_PACKAGE_LIST)
  set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${Kokkos_INCLUDE_DIRS}")
endif()

set(kokkos_options ${Kokkos_DEVICES} ${Kokkos_ARCH} ${Kokkos_OPTIONS})
list(JOIN kokkos_options " " kokkos_options)

function(gamut_add_views target)
  target_sources(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/views.cpp")
  target_link_libraries(${target} PRIVATE Kokkos::kokkos)
  
  # The text goes into a header, because nvcc_wrapper loses the spaces of a definition.
  file(CONFIGURE OUTPUT kokkos_options.h CONTENT "constexpr const char* kKokkosOptions = \"@kokkos_options@\";\n" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
