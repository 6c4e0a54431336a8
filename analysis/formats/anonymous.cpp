#include "analysis/formats/anonymous.h"

#include <fmt/format.h>

#include <functional>
#include <map>
#include <regex>

#include "analysis/compare/circumstances.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

class StandIns {
 public:
  explicit StandIns(std::string prefix) : prefix_(std::move(prefix)) {}

  const std::string& of(const std::string& name) {
    return known_.try_emplace(name, prefix_ + std::to_string(known_.size() + 1)).first->second;
  }

 private:
  std::string prefix_;
  std::map<std::string, std::string> known_;
};

/// Replaces the word wherever no letter or digit adjoins it.
void replace_word(std::string& text, const std::string& word, const std::string& with) {
  for (auto at = text.find(word); !word.empty() && at != std::string::npos; at = text.find(word, at + 1)) {
    if (in_word(text, at - 1) || in_word(text, at + word.size())) continue;
    text.replace(at, word.size(), with);
    at += with.size() - 1;
  }
}

/// Messages of the driver or the system may quote a name.
void scrub_messages(Run& run) {
  static const std::regex uuid("(GPU-|MIG-)?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", std::regex::icase);
  const auto host = run.environment.host.name;
  const auto scrub = [&](std::string& text) {
    text = std::regex_replace(text, uuid, "(a UUID)");
    replace_word(text, run.environment.gpu.uuid, "(a UUID)");
    replace_word(text, host, "(the host)");
    replace_word(text, host.substr(0, host.find('.')), "(the host)");
  };
  scrub(run.environment.host.os_kernel);
  for (auto& result : run.results) {
    for (auto& process : result.processes) {
      if (process.reason) scrub(*process.reason);
      for (auto& warning : process.warnings) scrub(warning.observed);
      for (auto& finding : process.findings) scrub(finding.why);
    }
  }
}

}  // namespace

void make_anonymous(std::span<NamedRun> runs) {
  std::string times;
  for (const auto& one : runs) times += fmt::format("{} {} ", one.run.environment.date, one.run.wall_time_s);
  const auto tag = std::hash<std::string>{}(times) & 0xffffffU;
  StandIns hosts(fmt::format("{}{:06x}-host", stand_in_prefix, tag));
  StandIns cards(fmt::format("{}{:06x}-gpu", stand_in_prefix, tag));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    scrub_messages(runs[i].run);
    runs[i].name = fmt::format("run{}", i + 1);
    auto& environment = runs[i].run.environment;
    environment.host.name = hosts.of(environment.host.name);
    environment.gpu.uuid = cards.of(card_of(environment.gpu.uuid));
    environment.context.clear();
    std::erase_if(environment.gpu.cuda_variables, [](const auto& one) { return chooses_gpu(one.first); });
  }
}

}  // namespace blocksched
