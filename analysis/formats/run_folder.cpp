#include "analysis/formats/run_folder.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "analysis/formats/run_file.h"
#include "analysis/formats/trace_file.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

namespace fs = std::filesystem;

constexpr unsigned max_threads = 8;
constexpr std::size_t most_errors_named = 3;

bool is_json(const fs::path& path) { return strcasecmp(path.extension().c_str(), ".json") == 0; }

void throw_if_any(std::vector<std::string> errors) {
  std::erase(errors, "");
  if (errors.empty()) return;
  auto message = errors.front();
  for (std::size_t i = 1; i < std::min(errors.size(), most_errors_named); ++i) message += "; " + errors[i];
  if (errors.size() > most_errors_named) {
    message += fmt::format("; and {} more", errors.size() - most_errors_named);
  }
  throw BadInput(message);
}

}  // namespace

std::vector<std::string> run_files(const std::string& path) {
  if (std::error_code ignored; !fs::is_directory(path, ignored)) return {path};
  std::vector<std::string> files;
  try {
    for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (is_json(entry->path()) && !entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw BadInput(fmt::format("cannot read the folder {}: {}", path, error.code().message()));
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> all_run_files(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const auto& path : paths) {
    auto own = run_files(path);
    if (own.empty()) throw BadInput(path + ": the folder holds no .json file");
    std::ranges::move(own, std::back_inserter(files));
  }
  return files;
}

std::vector<Digest> read_digests(const std::vector<std::string>& paths, const Rules& rules) {
  const auto files = all_run_files(paths);
  std::vector<Digest> digests(files.size());
  std::vector<std::string> errors(files.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (auto i = next++; i < files.size(); i = next++) {
      try {
        digests[i] = digest_of(load_run(files[i]), files[i], rules);
      } catch (const BadInput& error) {
        errors[i] = error.what();
      }
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 <
         std::min<std::size_t>({files.size(), std::thread::hardware_concurrency(), max_threads})) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& helper : helpers) helper.get();
  throw_if_any(std::move(errors));
  return digests;
}

void check_replaceable(const fs::path& output, bool by_run) {
  if (std::error_code ignored; !fs::is_regular_file(output, ignored)) return;
  const auto bytes = map_file(output);
  const bool trace = is_trace_file(bytes.text());
  if (trace || (!by_run && is_run_file(bytes.text()))) {
    throw BadInput(fmt::format("{} is a {}, and would be lost; name another output, or remove it first",
                               output.string(), trace ? "trace" : "run"));
  }
}

bool writes_into(const fs::path& output, const fs::path& input) {
  std::error_code ignored;
  if (output.empty()) return false;
  if (!fs::is_directory(input, ignored)) return fs::equivalent(output, input, ignored);
  // A folder may hold links to runs, so both where the name stands and where it leads count.
  const auto absolute = fs::absolute(output);
  const auto below =
      fs::weakly_canonical(absolute.parent_path(), ignored).lexically_relative(fs::canonical(input, ignored));
  if (is_json(output) && !below.empty() && *below.begin() != "..") return true;
  return fs::exists(output, ignored) && std::ranges::any_of(run_files(input), [&](const std::string& file) {
           return fs::equivalent(output, file, ignored);
         });
}

}  // namespace blocksched
