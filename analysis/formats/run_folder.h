// Many run files at once.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/compare/digest.h"

namespace blocksched {

/// A file as it is, and a folder as the .json files in and below it that are not hidden, in the order of
/// their names.
std::vector<std::string> run_files(const std::string& path);

/// Each path's `run_files`. Throws `BadInput` for a folder that has none.
std::vector<std::string> all_run_files(const std::vector<std::string>& paths);

/// Reads `all_run_files` on several threads, and holds one whole run a thread. Throws a `BadInput` that names
/// the files which are no runs.
std::vector<Digest> read_digests(const std::vector<std::string>& paths, const Rules& rules);

/// Whether writing `output` would replace the file `input`, or put a run file into the folder `input`.
bool writes_into(const std::filesystem::path& output, const std::filesystem::path& input);

/// A measurement may not be repeatable, so nothing replaces a trace, and only a run a run. Throws `BadInput`.
void check_replaceable(const std::filesystem::path& output, bool by_run);

}  // namespace blocksched
