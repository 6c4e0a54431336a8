cmake_minimum_required(VERSION 3.24)
project(examples LANGUAGES CXX CUDA)

if(NOT TARGET blocksched::tracer)
  find_package(blocksched REQUIRED)
endif()

foreach(example one_kernel two_streams two_processes)
  add_executable(${example} ${example}.cu)
  target_link_libraries(${example} PRIVATE blocksched::tracer)
endforeach()

# For blocksched_record, which needs nothing of a program.
add_executable(remedies remedies.cu)
