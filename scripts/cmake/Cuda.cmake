# Sets BLOCKSCHED_HAVE_CUDA, and enables CUDA for every GPU that the toolkit supports.
set(BLOCKSCHED_HAVE_CUDA OFF)
if(NOT BLOCKSCHED_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  # A distribution's old nvcc on the PATH must not hide a newer toolkit.
  find_program(on_path nvcc NO_CACHE)
  foreach(nvcc ${on_path} $ENV{CUDA_HOME}/bin/nvcc $ENV{CUDA_PATH}/bin/nvcc /usr/local/cuda/bin/nvcc /opt/cuda/bin/nvcc)
    execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "CUDA compiler" FORCE)
      break()
    endif()
  endforeach()
  if(NOT CMAKE_CUDA_COMPILER)
    message(STATUS "No nvcc of CUDA 12 or newer found: building blocksched, but not blocksched_bench")
    return()
  endif()
endif()

# `all` is machine code for each architecture, and PTX for those to come.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES all CACHE STRING "CUDA architectures")
endif()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "blocksched_bench needs CUDA 12 or newer, and ${CMAKE_CUDA_COMPILER} is "
                      "${CMAKE_CUDA_COMPILER_VERSION}. Set CUDACXX to a newer nvcc.")
endif()
find_package(CUDAToolkit REQUIRED)
if(TARGET CUDA::cupti)
  set(CMAKE_BUILD_RPATH $<TARGET_FILE_DIR:CUDA::cupti>) # It is loaded at run time, so no link line names it.
endif()
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include)
set(BLOCKSCHED_CUDA_INCLUDE ${cuda_include} CACHE INTERNAL "For scripts/lint")
set(CMAKE_CUDA_STANDARD 17)
# CMake knows these only from 3.25.2 on.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
string(APPEND CMAKE_CUDA_FLAGS " -Wno-deprecated-gpu-targets")
set(BLOCKSCHED_HAVE_CUDA ON)
