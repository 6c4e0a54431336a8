// The run file. docs/formats.md describes it.
#pragma once

#include <string>
#include <string_view>

#include "analysis/model/run.h"

namespace blocksched {

inline constexpr int run_format_version = 1;
/// Rows are looked up by name, one after another.
inline constexpr std::size_t max_rows = 10'000;

/// By its look, with no parsing.
bool is_run_file(std::string_view text);

std::string run_file_text(const Run& run);

/// Throws a `BadInput` that begins with `file` and says what the text is instead.
Run parse_run(std::string_view text, const std::string& file);

/// The same, and reads no more of the file than a run may have.
Run load_run(const std::string& file);

}  // namespace blocksched
