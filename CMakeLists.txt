cmake_minimum_required(VERSION 3.24)
project(blocksched VERSION 0.1.0 LANGUAGES CXX)

option(BLOCKSCHED_CUDA "Build blocksched_bench where a CUDA toolkit is found" ON)
option(BLOCKSCHED_TESTS "Build the tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/scripts/cmake)

include(Cuda)
include(Dependencies)

add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>) # Fires on `"text" + std::string`.
endif()
add_compile_definitions(BLOCKSCHED_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

include(Install)
add_subdirectory(kernels)
add_subdirectory(analysis)
add_subdirectory(bench)
if(BLOCKSCHED_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
