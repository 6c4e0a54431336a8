#include "analysis/formats/junit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/formats/conclusion.h"
#include "analysis/formats/judgement_export.h"
#include "analysis/model/text.h"

namespace blocksched {
namespace {

std::string xml_text(const std::string& raw) {
  std::string text;
  for (const char c : printable(valid_utf8(raw))) {
    if (std::string_view("&<>\"").find(c) == std::string_view::npos) {
      text += c;
    } else {
      text += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return text;
}

class Suite {
 public:
  explicit Suite(const std::string& name) : name_(xml_text(name)) {}

  void property(const std::string& name, const std::string& value) {
    properties_ +=
        fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", xml_text(name), xml_text(value));
  }

  void add(const std::string& name, Verdict verdict, const std::string& message) {
    auto body = fmt::format("<system-out>{}: {}</system-out>", name_of(verdict), xml_text(message));
    if (verdict != Verdict::unchanged && verdict != Verdict::improved) {
      const bool failure = verdict == Verdict::regressed;
      ++(failure ? failures_ : errors_);
      body = fmt::format(R"(<{} type="{}" message="{}"/>)", failure ? "failure" : "error", name_of(verdict),
                         xml_text(message));
    }
    ++tests_;
    cases_ += fmt::format("    <testcase classname=\"{}\" name=\"{}\">{}</testcase>\n", name_, xml_text(name),
                          body);
  }

  void add(const Judgement& judgement) {
    auto numbers = judgement.change
                       ? fmt::format("{} ({}), threshold {:g}%. ", change_text(judgement),
                                     interval_text(judgement.change), 100 * judgement.test.threshold)
                       : "";
    if (const auto& net = judgement.net) {
      numbers +=
          fmt::format("Net of the host {} ({}). ", signed_percent(net->relative()), interval_text(net));
    }
    add(metric_label(judgement), judgement.verdict, std::string(trimmed(numbers + explanation(judgement))));
  }

  [[nodiscard]] std::string text() const {
    if (tests_ == 0) return {};
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"0\">\n{}{}  "
        "</testsuite>\n",
        name_, tests_, failures_, errors_,
        properties_.empty() ? "" : fmt::format("    <properties>\n{}    </properties>\n", properties_),
        cases_);
  }

 private:
  std::string name_;
  std::string properties_;
  std::string cases_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
};

std::string suite_of(const Comparison& comparison) {
  Suite suite(gpu_label(comparison.now.environment));
  suite.property("driver is", std::string(name_of(comparison.circumstances.driver)));
  for (const auto& one : comparison.circumstances.differences) {
    suite.property(one.what, one.base + " -> " + one.now);
  }
  suite.property("findings", fmt::format("{}", fmt::join(findings_of(comparison), " ")));
  if (comparison.base.partial || comparison.now.partial) {
    suite.add("whole runs", Verdict::missing, "a run is partial");
  }
  if (std::ranges::none_of(comparison.judgements, &Judgement::judged)) {
    suite.add("judged metrics", Verdict::undecided, "no metric is judged");
  }
  for (const auto& judgement : comparison.judgements) {
    if (judgement.judged || judgement.verdict == Verdict::missing) suite.add(judgement);
  }
  return suite.text();
}

}  // namespace

std::string check_junit(const Check& check) {
  std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"blocksched\">\n";
  for (const auto& comparison : check.comparisons) text += suite_of(comparison);
  Suite fleet("fleet");
  for (auto [model, gpus, judgement] : check.shifts) {
    judgement.benchmark = fmt::format("{}: {}", model, judgement.benchmark);
    if (judgement.verdict != Verdict::undecided) fleet.add(judgement);
  }
  for (const auto& [source, verdict, reason] : unpaired_of(check)) {
    fleet.add(gpu_label(source->environment), verdict, reason);
  }
  if (check.comparisons.empty()) fleet.add("GPUs", Verdict::missing, "no GPU was compared");
  return text + fleet.text() + "</testsuites>\n";
}

}  // namespace blocksched
