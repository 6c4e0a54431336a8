#include "bench/recorder/trace_sink.h"

#include <fmt/format.h>

#include <cstdio>
#include <filesystem>
#include <random>

#include "analysis/formats/files.h"
#include "analysis/formats/trace_file.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"
#include "bench/harness/host.h"
#include "bench/harness/outputs.h"

namespace blocksched::recorder {
namespace {

namespace fs = std::filesystem;

/// app.trace becomes app.PART.trace.
std::string with_part(fs::path path, const std::string& part) {
  return path.replace_extension("." + part + path.extension().string());
}

}  // namespace

void say(const std::string& text) {
  std::fputs(("blocksched_record: " + printable(text) + '\n').c_str(), stderr);
}

std::uint32_t recording_number() {
  static const std::uint32_t number = std::random_device{}();
  return number;
}

TracePaths::TracePaths(const std::string& out, const std::string& program)
    : pattern_(out), by_default_(out.empty()) {
  if (by_default_) {
    pattern_ = fs::path(program).filename();
    std::erase_if(pattern_, [](char letter) { return letter == '{' || letter == '}'; });
    pattern_ += "-{pid}.trace";
  }
  const fs::path own = path_of(own_rank(), getpid());
  if (!by_default_ && fs::path(pattern_).parent_path().string().find("{pid}") != std::string::npos) {
    throw BadInput("--out takes {pid} in the file's name, and not in a folder's");
  }
  if (own.parent_path() != fs::path(pattern_).parent_path()) make_folder(own.parent_path());
  if (std::error_code ignored; fs::is_other(own, ignored)) throw BadInput(own.string() + " is no plain file");
  check_writable(own);
  std::string start(trace::magic.size(), '\0');
  if (std::ifstream(own, std::ios::binary).read(start.data(), std::ssize(start)).gcount() > 0 &&
      !is_trace_file(start)) {
    throw BadInput(own.string() + " exists and is no trace, so it is not replaced");
  }
}

std::string TracePaths::path_of(const Rank& rank, pid_t pid) const {
  const auto number = std::to_string(rank.number);
  const auto path = filled_in(
      pattern_, {{"{host}", describe_host().name}, {"{rank}", number}, {"{pid}", std::to_string(pid)}});
  return (rank.ranks > 1 || !rank.counted) && pattern_.find("{rank}") == std::string::npos
             ? with_part(path, "rank" + number)
             : path;
}

std::string TracePaths::claim(const Rank& rank, pid_t pid) {
  const std::scoped_lock lock(mutex_);
  const auto wanted = path_of(rank, pid);
  auto path = wanted;
  // Pids repeat, in containers above all, and nobody asked for the file of an earlier run to be replaced.
  for (int copy = 1; !claimed_.insert(path).second || ((by_default_ || copy > 1) && fs::exists(path));
       ++copy) {
    path = with_part(wanted, copy == 1 ? fmt::format("pid{}", pid) : fmt::format("pid{}-{}", pid, copy));
  }
  return path;
}

template <class Write>
void TraceSink::write(Write action) {
  const std::scoped_lock lock(mutex_);
  if (!output_) return;
  try {
    action(output_->writer());
    output_->flush();
  } catch (const std::runtime_error& error) {
    say(fmt::format("{}; the trace is cut off here", error.what()));
    output_.reset();
  }
}

TraceSink::TraceSink(const std::string& path, const Json& header) : path_(path) {
  try {
    make_folder(fs::path(path).parent_path());
    output_.emplace(path, json_text(header));
  } catch (const std::runtime_error& error) {
    say(fmt::format("{}; this process is not recorded", error.what()));
  }
}

void TraceSink::append(const trace::ChunkHeader& chunk, std::span<const char> records) {
  write([&](trace::Writer& writer) {
    writer.put(&chunk, 1);
    writer.put(records.data(), records.size());
  });
}

void TraceSink::append(std::span<const trace::SampleRecord> samples) {
  if (samples.empty()) return;
  write([&](trace::Writer& writer) { writer.append(trace::Chunk::samples, samples.data(), samples.size()); });
}

void TraceSink::note(const Json& object) {
  write([&](trace::Writer& writer) { writer.text(trace::Chunk::note, json_text(object)); });
}

void TraceSink::problem(const std::string& text) {
  say(text);
  note({{"problem", text}});
}

std::uint64_t TraceSink::add_series(const Json& description) {
  const std::scoped_lock lock(mutex_);
  note({{"series", description}});
  return series_++;
}

void TraceSink::close() {
  whole_ = output_.has_value();
  output_.reset();
}

bool TraceSink::end(const Json& last_note) const {
  if (!whole_) return false;
  std::ofstream out(path_, std::ios::binary | std::ios::in | std::ios::ate);
  trace::Writer writer(out);
  writer.text(trace::Chunk::note, json_text(last_note));
  writer.end();
  out.close();
  if (!out) say(fmt::format("cannot write the end of {}: {}", path_, std::generic_category().message(errno)));
  return out.good();
}

}  // namespace blocksched::recorder
