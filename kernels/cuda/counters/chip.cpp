#include <algorithm>
#include <array>
#include <cctype>

#include "kernels/cuda/counters/cupti.h"

namespace blocksched::cuda {
namespace {

using cupti::call;
using cupti::Host;

struct Default {
  const char* meaning;
  std::vector<std::string> names;  ///< Chips differ. The first that fits is taken.
};

const std::array defaults{
    Default{"blocks launched", {blocks_launched}},
    Default{"active SMs", {"sm__cycles_active.sum.per_cycle_elapsed"}},
    Default{"active warps",
            {"tpc__warps_active_shader_cs_realtime.sum.per_cycle_elapsed",
             "TPC.TriageCompute.tpc__warps_active_shader_cs_realtime.sum.per_cycle_elapsed"}},
    Default{"DRAM bytes read", {"dram__bytes_read.sum", "dram__bytes_op_read.sum"}},
    Default{"DRAM bytes written", {"dram__bytes_write.sum", "dram__bytes_op_write.sum"}}};

/// By `CUpti_MetricType`.
constexpr std::array usual_suffixes{".sum", ".pct", ".avg.pct_of_peak_sustained_elapsed"};

bool alike(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

class CuptiChip : public Chip {
 public:
  explicit CuptiChip(cupti::Identity identity)
      : identity_(std::move(identity)), host_(identity_.chip, identity_.available) {}

  [[nodiscard]] std::vector<CounterMetric> list() const override {
    std::vector<CounterMetric> all;
    for (std::size_t type = 0; type < usual_suffixes.size(); ++type) {
      const auto bases = call("cuptiProfilerHostGetBaseMetrics",
                              CUpti_Profiler_Host_GetBaseMetrics_Params{
                                  .structSize = CUpti_Profiler_Host_GetBaseMetrics_Params_STRUCT_SIZE,
                                  .pHostObject = host_.get(),
                                  .metricType = static_cast<CUpti_MetricType>(type)});
      for (const std::string& base :
           std::vector<std::string>(bases.ppMetricNames, bases.ppMetricNames + bases.numMetrics)) {
        all.push_back({base + usual_suffixes.at(type), meaning_of(base)});
      }
    }
    std::ranges::sort(all, {}, &CounterMetric::name);
    return all;
  }

  [[nodiscard]] std::vector<CounterMetric> choose(const std::vector<std::string>& names) const override {
    if (names.empty()) return default_set();
    std::vector<CounterMetric> chosen;
    for (const auto& name : names) {
      if (std::ranges::count(chosen, name, &CounterMetric::name) > 0) continue;
      if (passes({{name}}) == 0) throw BadMetrics(unknown(name));
      chosen.push_back({name, meaning_of(name)});
    }
    if (const auto needed = passes(chosen); needed > 1) {
      std::vector<CounterMetric> fitting;
      std::string rest;
      for (const auto& metric : chosen) {
        if (!fits(fitting, metric)) rest += (rest.empty() ? "" : ", ") + metric.name;
      }
      throw BadMetrics("these metrics need " + std::to_string(needed) + " passes on a " + identity_.chip +
                       ", and sampling has one; leave out " + rest);
    }
    return chosen;
  }

 private:
  [[nodiscard]] std::string meaning_of(const std::string& name) const {
    CUpti_Profiler_Host_GetMetricProperties_Params asked{
        .structSize = CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE,
        .pHostObject = host_.get(),
        .pMetricName = name.c_str()};
    const bool known = cupti::attempt("cuptiProfilerHostGetMetricProperties", asked) == CUPTI_SUCCESS;
    return known && asked.pDescription != nullptr ? asked.pDescription : "";
  }

  /// 0 if one of them is unknown.
  [[nodiscard]] std::size_t passes(const std::vector<CounterMetric>& metrics) const {
    const Host trial(identity_.chip, identity_.available);
    if (!trial.add(cupti::names_of(metrics))) return 0;
    auto image = trial.configuration();
    return call("cuptiProfilerHostGetNumOfPasses",
                CUpti_Profiler_Host_GetNumOfPasses_Params{
                    .structSize = CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE,
                    .configImageSize = image.size(),
                    .pConfigImage = image.data()})
        .numOfPasses;
  }

  /// Adds it to the set if one pass still does.
  bool fits(std::vector<CounterMetric>& set, const CounterMetric& metric) const {
    set.push_back(metric);
    if (passes(set) == 1) return true;
    set.pop_back();
    return false;
  }

  [[nodiscard]] std::vector<CounterMetric> default_set() const {
    std::vector<CounterMetric> set;
    for (const auto& one : defaults) {
      for (const auto& name : one.names) {
        if (fits(set, {name, one.meaning})) break;
      }
    }
    if (set.empty()) {
      throw BadMetrics("a " + identity_.chip + " has none of the default metrics; name some with --metrics");
    }
    return set;
  }

  [[nodiscard]] std::string unknown(const std::string& name) const {
    const auto base = [](const std::string& text) { return text.substr(0, text.find('.', text.find("__"))); };
    const std::string cause = "a " + identity_.chip + " cannot sample " + name;
    for (const auto& metric : list()) {
      if (metric.name != name && alike(base(metric.name), base(name))) {
        return cause + "; did you mean " + metric.name + "?";
      }
    }
    return cause + "; --list_metrics names those that it can";
  }

  cupti::Identity identity_;
  Host host_;
};

}  // namespace

std::unique_ptr<Chip> chip_named(const std::string& name) {
  return std::make_unique<CuptiChip>(cupti::Identity{name});
}

std::unique_ptr<Chip> chip_of(int device) { return std::make_unique<CuptiChip>(cupti::identify(device)); }

}  // namespace blocksched::cuda
