include(GoogleTest)

add_subdirectory(fuzz EXCLUDE_FROM_ALL)

# Tests spend their time compiling, not running.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

add_library(blocksched_test_support STATIC support/shell.cpp)
target_link_libraries(blocksched_test_support PUBLIC blocksched_harness GTest::gmock GTest::gtest_main)
target_compile_definitions(blocksched_test_support PUBLIC BLOCKSCHED_BUILD="${PROJECT_BINARY_DIR}"
                                                          BLOCKSCHED_SOURCE="${PROJECT_SOURCE_DIR}")

foreach(program scripted_bench scripted_gpus)
  add_executable(${program} bench/${program}.cpp)
  target_link_libraries(${program} PRIVATE blocksched_harness)
endforeach()

set(nvml_mock "")
find_path(BLOCKSCHED_NVML_INCLUDE nvml.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(BLOCKSCHED_NVML_INCLUDE)
  add_library(nvml_mock MODULE kernels/nvml_mock.cpp)
  target_include_directories(nvml_mock SYSTEM PRIVATE ${BLOCKSCHED_NVML_INCLUDE})
  set(nvml_mock $<TARGET_FILE:nvml_mock>)
endif()

file(GLOB host_tests CONFIGURE_DEPENDS */*_test.cpp)
add_executable(host_tests ${host_tests})
target_link_libraries(host_tests PRIVATE blocksched_test_support blocksched_report blocksched_nvml)
target_compile_definitions(host_tests PRIVATE BLOCKSCHED_HAVE_CUDA=$<BOOL:${BLOCKSCHED_HAVE_CUDA}>
                           BLOCKSCHED_CUDA_BIN="${CUDAToolkit_BIN_DIR}" BLOCKSCHED_NVML_MOCK="${nvml_mock}")
add_dependencies(host_tests blocksched scripted_bench scripted_gpus)
gtest_discover_tests(host_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 180)

if(BLOCKSCHED_HAVE_CUDA)
  target_link_libraries(host_tests PRIVATE blocksched_counters)
  file(GLOB gpu_tests CONFIGURE_DEPENDS */gpu/*_test.cpp)
  add_executable(gpu_tests ${gpu_tests})
  target_link_libraries(gpu_tests PRIVATE blocksched_test_support blocksched_gpu)
  # The probes already compile the tracer for every GPU. Here the oldest PTX serves all but Hopper, and saves minutes.
  if(CMAKE_CUDA_ARCHITECTURES STREQUAL all AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13)
    set(CMAKE_CUDA_ARCHITECTURES 60-virtual 90-real)
  elseif(CMAKE_CUDA_ARCHITECTURES STREQUAL all)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)
  add_executable(tracer_cases kernels/gpu/tracer_cases.cu)
  target_link_libraries(tracer_cases PRIVATE blocksched::tracer)
  add_executable(recorded_cases bench/gpu/recorded_cases.cu)
  target_link_libraries(recorded_cases PRIVATE ${CMAKE_DL_LIBS})
  set(examples one_kernel two_streams two_processes remedies)
  set_target_properties(${examples} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(gpu_tests programs tracer_cases recorded_cases ${examples})
  if(TARGET CUDA::cupti)
    add_library(slow_launches MODULE bench/gpu/slow_launches.cpp)
    target_link_libraries(slow_launches PRIVATE CUDA::cupti)
    add_executable(nvtx_cases bench/nvtx_cases.cpp)
    target_link_libraries(nvtx_cases PRIVATE CUDA::cupti Threads::Threads ${CMAKE_DL_LIBS})
    add_dependencies(host_tests blocksched_record nvtx_cases)
  endif()
  gtest_discover_tests(gpu_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS gpu RUN_SERIAL ON TIMEOUT 180)
endif()

# They take their Python as `blocksched report` does.
foreach(suite Page Figures Latex)
  add_test(NAME Drawn.${suite} COMMAND sh -c "exec \"\${BLOCKSCHED_PYTHON:-python3}\" -B \"$@\"" sh
                                       ${CMAKE_CURRENT_SOURCE_DIR}/scripts/draw_test.py -v ${suite})
  set_tests_properties(Drawn.${suite} PROPERTIES ENVIRONMENT BLOCKSCHED_BUILD_DIR=${PROJECT_BINARY_DIR} TIMEOUT 300
                                                 SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
