# For CPack, before it packs. conda-forge's linker gives each file its own lib/ as a search path, and on another
# machine anyone might own that folder.
file(GLOB_RECURSE files "${CPACK_TEMPORARY_DIRECTORY}/*")
foreach(file IN LISTS files)
  execute_process(COMMAND patchelf --print-rpath "${file}" OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(path MATCHES "(^|:)/" AND NOT IS_SYMLINK "${file}")
    execute_process(COMMAND patchelf --force-rpath --shrink-rpath --allowed-rpath-prefixes "$ORIGIN" "${file}"
      COMMAND_ERROR_IS_FATAL ANY)
  endif()
endforeach()
