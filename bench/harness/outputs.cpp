#include "bench/harness/outputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "analysis/formats/files.h"
#include "analysis/formats/run_folder.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"
#include "bench/harness/host.h"

namespace blocksched {
namespace {

namespace fs = std::filesystem;

bool has(const std::string& path, std::string_view placeholder) {
  return path.find(placeholder) != std::string::npos;
}

std::string expanded(const std::string& path, const Rank& rank, const std::string& uuid) {
  return filled_in(
      path, {{"{host}", describe_host().name}, {"{gpu}", uuid}, {"{rank}", std::to_string(rank.number)}});
}

}  // namespace

std::string filled_in(const std::string& path, const std::map<std::string, std::string>& values) {
  std::string result;
  for (std::size_t at = 0; at < path.size();) {
    if (path[at] != '{') {
      result += path[at++];
      continue;
    }
    const auto name = path.substr(at, std::min(path.find('}', at), path.size()) + 1 - at);
    const auto found = values.find(name);
    if (found == values.end()) {
      throw BadInput(
          fmt::format("{}: {} is none of {}", path, name, fmt::join(std::views::keys(values), ", ")));
    }
    std::ranges::replace_copy(found->second, std::back_inserter(result), '/', '_');
    at += name.size();
  }
  return result;
}

void make_folder(const fs::path& path) {
  std::error_code error;
  if (!path.empty()) fs::create_directories(path, error);
  if (error) throw BadInput(fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
}

void check_distinct(const Options& options, const Rank& rank, std::size_t gpus) {
  for (const auto& path : {options.out, options.trace_out}) {
    if (std::error_code ignored; expanded(path, rank, "").empty() || fs::is_other(path, ignored)) continue;
    const auto refuse = [&path](const char* who, const char* placeholder) {
      throw BadInput(
          fmt::format("{} would write to the same {}; put {} in the path", who, path, placeholder));
    };
    if (gpus > 1 && !has(path, "{gpu}")) refuse("several GPUs", "{gpu}");
    if (has(path, "{rank}")) continue;
    if (rank.shares_node) refuse("several ranks of one node", "{rank}");
    if (rank.ranks > 1 && !has(path, "{host}") && !has(path, "{gpu}")) {
      refuse("several ranks", "{host}, {gpu} or {rank}");
    }
  }
}

bool names_gpu(const Options& options) {
  return has(options.out, "{gpu}") || has(options.trace_out, "{gpu}");
}

Outputs::Outputs(const Options& options, const Rank& rank, const std::string& uuid)
    : run(expanded(options.out, rank, uuid)), traces(expanded(options.trace_out, rank, uuid)) {
  for (const auto& input : {options.baseline, options.rules.file}) {
    if (writes_into(run, input)) {
      throw BadInput(fmt::format("--benchmark_out={} would overwrite the input {}", run, input));
    }
  }
  if (!traces.empty()) {
    make_folder(traces);
    check_writable(fs::path(traces) / "any.trace");
  }
  if (run != options.out) make_folder(fs::path(run).parent_path());
  if (!run.empty()) check_writable(run);
  check_replaceable(run, options.out_format == "json");
}

void save_run(const std::string& path, const std::string& text, bool whole) {
  fs::path target = path;
  if (!whole && fs::is_regular_file(path) && !fs::is_empty(path)) {
    for (int number = 1; fs::exists(target); ++number) {
      target = fs::path(path).replace_extension(
          fmt::format("partial{}{}", number, fs::path(path).extension().string()));
    }
  }
  write_output(target, text);
  if (target != path) {
    fmt::print(stderr, "blocksched_bench: this run is incomplete, so it is saved as {} and {} is unchanged\n",
               printable(target.string()), printable(path));
  }
}

}  // namespace blocksched
