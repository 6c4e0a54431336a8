# The harness proper holds no CUDA, so its tests run anywhere.
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_library(blocksched_harness STATIC ${harness})
target_link_libraries(blocksched_harness PUBLIC blocksched_formats PRIVATE benchmark::benchmark CLI11::CLI11)

if(NOT BLOCKSCHED_HAVE_CUDA)
  return()
endif()

# The architectures for which the build holds PTX and no machine code.
set(only_ptx)
foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
  if(architecture MATCHES "^([0-9]+)-virtual$")
    if(NOT "${CMAKE_MATCH_1}-real" IN_LIST CMAKE_CUDA_ARCHITECTURES)
      list(APPEND only_ptx ${CMAKE_MATCH_1})
    endif()
  endif()
endforeach()
list(JOIN only_ptx "," only_ptx)

# Runs are comparable only if this hash agrees. Comments and layout do not enter it.
file(GLOB_RECURSE probes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/probes/*)
list(APPEND probes ${PROJECT_SOURCE_DIR}/kernels/include/blocksched/registers.cuh)
list(FILTER probes INCLUDE REGEX "\\.(cu|cuh|cpp|h)$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${probes})
string(REGEX MATCHALL "-G|--device-debug|-O[0-9]|-maxrregcount[= ][0-9]+" probe_code "${CMAKE_CUDA_FLAGS}")
string(APPEND probe_code ${CMAKE_BUILD_TYPE})
foreach(probe IN LISTS probes)
  file(READ ${probe} text)
  string(REGEX REPLACE "//[^\n]*|[ \r\n]" "" text "${text}")
  string(APPEND probe_code "${text}")
endforeach()
string(SHA256 probe_code "${probe_code}")
string(SUBSTRING ${probe_code} 0 12 probe_code)

file(GLOB gpu CONFIGURE_DEPENDS harness/gpu/*.cpp)
add_library(blocksched_gpu STATIC ${gpu})
target_link_libraries(blocksched_gpu PUBLIC blocksched_harness blocksched_cuda blocksched_probes blocksched_relay)
target_compile_definitions(blocksched_gpu PRIVATE "BLOCKSCHED_ONLY_PTX=${only_ptx}" BLOCKSCHED_PROBE_CODE="${probe_code}"
                                                  BLOCKSCHED_TOOLKIT_VERSION="${CMAKE_CUDA_COMPILER_VERSION}")

file(GLOB experiments CONFIGURE_DEPENDS experiments/*.cpp experiments/*.cu)
add_executable(blocksched_bench main.cpp ${experiments})
set_target_properties(blocksched_bench PROPERTIES UNITY_BUILD OFF) # Experiments name their parts alike.
# A .cu experiment is compiled twice: its kernels by nvcc, and the rest as C++20, which some nvcc get wrong.
list(FILTER experiments INCLUDE REGEX "\\.cu$")
foreach(experiment IN LISTS experiments)
  cmake_path(GET experiment FILENAME name)
  set_source_files_properties(${experiment} PROPERTIES LANGUAGE CXX)
  file(CONFIGURE OUTPUT kernels_of_${name} CONTENT "#include \"@experiment@\"\n" @ONLY)
  target_sources(blocksched_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/kernels_of_${name})
endforeach()
target_link_libraries(blocksched_bench PRIVATE blocksched_gpu blocksched_counters)
ship_program(blocksched_bench)

if(NOT TARGET CUDA::cupti)
  message(STATUS "The toolkit has no CUPTI: not building blocksched_record")
  return()
endif()

# It lives in other people's programs, whose libstdc++ may be older, and shows them nothing but its entry points.
file(GLOB injected CONFIGURE_DEPENDS recorder/injected/*.cpp)
add_library(blocksched_injected MODULE ${injected})
set_target_properties(blocksched_injected PROPERTIES UNITY_BUILD OFF) # Each file has a State of its own.
target_link_libraries(blocksched_injected PRIVATE blocksched::tracer CUDA::cupti Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(blocksched_injected PRIVATE -static-libstdc++ LINKER:-z,nodelete LINKER:-z,defs
                    LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/recorder/injected/exports.map)
set_target_properties(blocksched_injected PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/blocksched
                                                     INSTALL_RPATH $ORIGIN)
install(TARGETS blocksched_injected RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/blocksched)

file(GLOB recorder CONFIGURE_DEPENDS recorder/*.cpp)
add_executable(blocksched_record ${recorder})
target_link_libraries(blocksched_record PRIVATE blocksched_harness blocksched_counters blocksched_probes CLI11::CLI11)
add_dependencies(blocksched_record blocksched_injected)
ship_program(blocksched_record)
