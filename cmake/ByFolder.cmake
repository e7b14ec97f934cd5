# Compiling a small file is mostly parsing its headers, so each folder of a target is a unity build, and is linted as
# one. Names in anonymous namespaces must therefore be unique within a folder. A file with compile options of its own is
# compiled alone.
option(GAMUT_UNITY "Compile the files of each folder as one, which is quicker" ON)

function(gamut_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GAMUT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    get_source_file_property(options "${source}" COMPILE_OPTIONS)
    if(NOT options)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
