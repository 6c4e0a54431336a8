# The tracer and the trace format, for other projects too: find_package(blocksched), then blocksched::tracer.
add_library(tracer INTERFACE)
add_library(blocksched::tracer ALIAS tracer)
target_include_directories(tracer INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:include>)
target_compile_features(tracer INTERFACE cxx_std_17) # nvcc 12 takes C++17 unasked.

include(CMakePackageConfigHelpers)
write_basic_package_version_file(blocksched-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY include/ DESTINATION include)
install(TARGETS tracer EXPORT blocksched)
install(EXPORT blocksched FILE blocksched-config.cmake NAMESPACE blocksched:: DESTINATION share/cmake/blocksched)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/blocksched-config-version.cmake DESTINATION share/cmake/blocksched)

# NVML is loaded at run time, so this part builds anywhere.
add_library(blocksched_nvml STATIC cuda/nvml.cpp)
target_link_libraries(blocksched_nvml PRIVATE ${CMAKE_DL_LIBS})

if(NOT BLOCKSCHED_HAVE_CUDA)
  return()
endif()

file(GLOB probes CONFIGURE_DEPENDS probes/*.cu)
add_library(blocksched_probes STATIC probes/kernel.cpp ${probes})
set_target_properties(blocksched_probes PROPERTIES UNITY_BUILD OFF) # extra/cold times a second module.
target_link_libraries(blocksched_probes PUBLIC blocksched::tracer CUDA::cudart_static)

add_library(blocksched_cuda STATIC cuda/check.cpp cuda/device.cpp cuda/driver.cpp cuda/green_context.cpp)
target_link_libraries(blocksched_cuda PUBLIC blocksched_nvml CUDA::cudart_static)

if(TARGET CUDA::cupti)
  get_target_property(cupti_include CUDA::cupti INTERFACE_INCLUDE_DIRECTORIES)
  find_file(BLOCKSCHED_PM_SAMPLING cupti_pmsampling.h HINTS ${cupti_include} ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
endif()
if(BLOCKSCHED_PM_SAMPLING)
  add_library(blocksched_counters STATIC cuda/counters/chip.cpp cuda/counters/cupti.cpp cuda/counters/sampler.cpp)
  target_include_directories(blocksched_counters SYSTEM PUBLIC ${cupti_include})
  target_compile_definitions(blocksched_counters PRIVATE BLOCKSCHED_CUPTI="libcupti.so.${CUDAToolkit_VERSION_MAJOR}")
  # CUPTI wants its parameters zeroed but for the few that are named.
  target_compile_options(blocksched_counters PRIVATE -Wno-missing-field-initializers)
  # CUPTI needs this one to sample counters.
  install(FILES $<TARGET_FILE_DIR:CUDA::cupti>/libnvperf_host.so DESTINATION lib/blocksched OPTIONAL)
else()
  add_library(blocksched_counters STATIC cuda/counters/absent.cpp)
endif()
target_link_libraries(blocksched_counters PUBLIC blocksched_cuda)

# The device runtime lacks some Tegra architectures. Code for a major version runs on all its minor ones.
set(relay_image ${CMAKE_CURRENT_BINARY_DIR}/relay.fatbin)
set(relay_source ${CMAKE_CURRENT_SOURCE_DIR}/probes/relocatable/relay.cu)
separate_arguments(relay_flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND relay_flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
add_custom_command(
  OUTPUT ${relay_image}
  COMMAND ${CMAKE_CUDA_COMPILER} ${relay_flags} -arch=all-major -dc ${relay_source} -o relay.o
  COMMAND ${CMAKE_CUDA_COMPILER} ${relay_flags} -arch=all-major -dlink -fatbin relay.o -o ${relay_image}
  DEPENDS ${relay_source})
add_library(blocksched_relay STATIC probes/relocatable/relay.cpp ${relay_image})
set_source_files_properties(probes/relocatable/relay.cpp PROPERTIES OBJECT_DEPENDS ${relay_image})
target_compile_definitions(blocksched_relay PRIVATE BLOCKSCHED_RELAY_IMAGE="${relay_image}")
target_link_libraries(blocksched_relay PUBLIC blocksched_cuda)
