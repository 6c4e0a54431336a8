# An installed copy of each library if there is one, and otherwise a pinned release.
include(FetchContent)

# dependency(PACKAGE MINIMUM REPOSITORY TAG [FetchContent options...]) sets PACKAGE_FETCHED if it fetched.
macro(dependency package minimum repository tag)
  find_package(${package} ${minimum} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    message(STATUS "No suitable ${package} is installed: fetching ${repository} at ${tag}")
    if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
      set(system SYSTEM)
    endif()
    FetchContent_Declare(${package} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON ${system} ${ARGN})
    FetchContent_MakeAvailable(${package})
    set(${package}_FETCHED ON)
  endif()
endmacro()

find_package(Threads REQUIRED)
dependency(fmt 9 https://github.com/fmtlib/fmt 11.2.0)
dependency(nlohmann_json 3.11 https://github.com/nlohmann/json v3.11.3)
dependency(CLI11 2.1 https://github.com/CLIUtils/CLI11 v2.4.2)

# These two are headers only, so their own CMake projects are left out. Eigen 5 refuses a request for 3.
dependency(Eigen3 "" https://gitlab.com/libeigen/eigen 3.4.0 SOURCE_SUBDIR none)
if(Eigen3_FETCHED)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${eigen3_SOURCE_DIR})
endif()
dependency(Boost 1.74 https://github.com/boostorg/math boost-1.86.0 SOURCE_SUBDIR none)
if(Boost_FETCHED)
  add_library(Boost::headers INTERFACE IMPORTED)
  target_include_directories(Boost::headers INTERFACE ${boost_SOURCE_DIR}/include)
  target_compile_definitions(Boost::headers INTERFACE BOOST_MATH_STANDALONE)
endif()

set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
set(BENCHMARK_ENABLE_WERROR OFF)
dependency(benchmark 1.7 https://github.com/google/benchmark v1.9.5)

if(BLOCKSCHED_TESTS)
  set(INSTALL_GTEST OFF)
  dependency(GTest 1.12 https://github.com/google/googletest v1.15.2)
endif()
