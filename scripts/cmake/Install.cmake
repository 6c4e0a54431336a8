# An installed copy, or CPack's tarball, can be moved to any node that has a driver and as new a glibc.
add_custom_target(programs)

function(ship_program target)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                             INSTALL_RPATH $ORIGIN/../lib/blocksched)
  add_dependencies(programs ${target})
  install(TARGETS ${target} RUNTIME_DEPENDENCY_SET libraries DESTINATION bin)
endfunction()

install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/blocksched
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+|util)\\.so")
# The compiler's own, which on a cluster is often newer than the nodes'.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so.6 OUTPUT_VARIABLE standard_library
                OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(standard_library ${standard_library} REALPATH)
install(FILES ${standard_library} RENAME libstdc++.so.6 DESTINATION lib/blocksched OPTIONAL)
install(FILES scripts/reframe/blocksched_checks.py DESTINATION share/blocksched/reframe)
install(PROGRAMS scripts/slurm/blocksched.sbatch DESTINATION share/blocksched/slurm)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/blocksched)
install(DIRECTORY docs results DESTINATION share/doc/blocksched)

set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON) # Or packing would build the tests.
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME blocksched-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
include(CPack)
