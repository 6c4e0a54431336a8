// Traces as the subcommands share them.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "analysis/cli/commands.h"
#include "analysis/estimators/kernel_statistics.h"
#include "analysis/estimators/program_analysis.h"
#include "analysis/formats/files.h"

namespace blocksched {

struct TraceFiles {
  std::vector<Recording> recordings;
  std::vector<Program> programs;

  /// Says so if the bytes are a run.
  void read(const Bytes& bytes, const std::string& file);
  [[nodiscard]] bool empty() const { return recordings.empty() && programs.empty(); }
};

class Traces {
 public:
  /// Warns of records that are lost. Throws `BadInput` for a --kernel that names none.
  Traces(std::vector<Recording> all, const Request& request);
  Traces(const Traces&) = delete;
  Traces& operator=(const Traces&) = delete;
  ~Traces() = default;

  /// By the request's --kernel.
  [[nodiscard]] std::function<bool(const std::string&)> wanted() const;
  [[nodiscard]] std::vector<SessionAnalysis> analyses() const;

  std::vector<Recording> recordings;
  std::vector<Session> sessions;

 private:
  std::set<std::string> chosen_;
};

Reply export_traces(TraceFiles files, const Request& request);

}  // namespace blocksched
