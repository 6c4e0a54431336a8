# Built only on request. It needs clang, and sanitizers in CMAKE_CXX_FLAGS to cover the libraries.
add_executable(fuzz_readers readers.cpp)
target_link_libraries(fuzz_readers PRIVATE blocksched_report)
target_compile_definitions(fuzz_readers PRIVATE BLOCKSCHED_SOURCE="${PROJECT_SOURCE_DIR}")
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
