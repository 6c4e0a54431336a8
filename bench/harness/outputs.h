// Where one GPU's run and traces go.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>

#include "analysis/model/run.h"
#include "bench/harness/options.h"
#include "bench/harness/ranks.h"

namespace blocksched {

/// The path with each placeholder, such as {host}, replaced. Throws `BadInput` for one that has no value.
std::string filled_in(const std::string& path, const std::map<std::string, std::string>& values);

void make_folder(const std::filesystem::path& path);

/// Throws `BadInput` for an unknown placeholder, or if two of the job's runs could get the same path.
void check_distinct(const Options& options, const Rank& rank, std::size_t gpus);

bool names_gpu(const Options& options);

/// Fills in {host}, {gpu} and {rank}, and fails now if writing would.
struct Outputs {
  Outputs(const Options& options, const Rank& rank, const std::string& uuid);

  std::string run;
  std::string traces;
};

/// A run with holes never replaces an earlier file, which may be somebody's baseline.
void save_run(const std::string& path, const std::string& text, bool whole);

}  // namespace blocksched
