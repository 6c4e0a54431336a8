// Takes an input as far as the commands would: through its reader, the analyses and every format.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <sstream>

#include "analysis/estimators/model_check.h"
#include "analysis/formats/anonymous.h"
#include "analysis/formats/check_export.h"
#include "analysis/formats/fleet_export.h"
#include "analysis/formats/history_export.h"
#include "analysis/formats/kernel_export.h"
#include "analysis/formats/kernel_text.h"
#include "analysis/formats/perfetto.h"
#include "analysis/formats/prediction_export.h"
#include "analysis/formats/program_flaws.h"
#include "analysis/formats/program_text.h"
#include "analysis/formats/rules_text.h"
#include "analysis/formats/run_export.h"
#include "analysis/formats/table_export.h"
#include "analysis/formats/trace_export.h"
#include "analysis/model/error.h"
#include "analysis/model/text.h"
#include "analysis/report/report_json.h"
#include "tests/fuzz/samples.h"

namespace blocksched::fuzz {

/// A step may end in a result or a `BadInput`. Any other exception passes through, and an output that is no
/// answer becomes a `std::logic_error`.
class Exercise {
 public:
  explicit Exercise(const Input& input) : input_(&input) {}

  /// Whether the readers took the input.
  bool run() {
    return attempt([this] {
      if (input_->kind == Kind::run) {
        runs();
      } else if (input_->kind == Kind::rules) {
        rules();
      } else {
        traces();
      }
    });
  }

 private:
  static bool attempt(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const BadInput&) {
      return false;
    }
  }

  void check(const std::string& format, const std::string& text) const {
    const auto fail = [&](const std::string& what, std::size_t at) {
      throw std::logic_error(
          fmt::format("{} in {}: {}", what, format, text.substr(at - std::min<std::size_t>(at, 200), 300)));
    };
    if (format == "json" && !Json::accept(text)) fail("bad syntax", 0);
    for (const std::string word : {"nan", "inf"}) {
      for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
        const auto quotes = [&word](const std::string& file) { return file.find(word) != std::string::npos; };
        if (!in_word(text, at - 1) && !in_word(text, at + word.size()) &&
            std::ranges::none_of(input_->files, quotes)) {
          fail(word, at);
        }
      }
    }
  }

  void in_formats(std::initializer_list<const char*> formats,
                  const std::function<std::string(const Output&)>& write) const {
    for (const auto* const format : formats) attempt([&] { check(format, write({format, true})); });
  }

  void streamed(const char* format, const std::function<void(std::ostream&)>& write) const {
    std::ostringstream out;
    attempt([&] { write(out); });
    if (format != nullptr) check(format, out.str());
  }

  void verdicts(std::vector<Digest> digests) const {
    const auto pair = check_pair(digests.front(), digests.back());
    in_formats({"text", "json", "csv", "junit"}, [&](const Output& as) { return check_in(as, pair); });
    const auto history = history_of(digests);
    in_formats({"markdown", "json", "csv"}, [&](const Output& as) { return history_in(as, history); });

    constexpr std::size_t gpus = 7;
    std::vector before(gpus, digests.front());
    std::vector after(gpus, digests.back());
    after.front() = digests.front();
    for (std::size_t i = 0; i < gpus; ++i) {
      for (auto* const one : {&before[i].environment, &after[i].environment}) {
        one->gpu.uuid += std::to_string(i);
        one->host.name += std::to_string(i);
      }
    }
    const auto all = check_fleet(before, after, [](const Digest&) { return true; });
    in_formats({"text", "csv"}, [&](const Output& as) { return check_in(as, all); });
    const auto fleet = fleet_of(after);
    in_formats({"text", "json", "csv"}, [&](const Output& as) { return fleet_in(as, fleet); });
  }

  void job(std::span<const Program> programs, const Run& run) const {
    std::vector<GpuCosts> costs;
    attempt([&] { costs.emplace_back(run); });
    const auto job = analyze_programs(programs, costs);
    check("text", job_document(job, {"text", true}, true).text({}));
    check("json", job_json(job));
    check("csv", job_csv(job));
  }

  void runs() const {
    std::vector<NamedRun> runs;
    std::vector<Digest> digests;
    for (const auto& file : input_->files) {
      runs.push_back({"file", parse_run(file, "file")});
      digests.push_back(digest_of(runs.back().run, "file", {}));
    }
    label_runs(runs);
    in_formats({"text", "csv", "json"}, [&](const Output& as) { return runs_in(as, runs); });
    in_formats({"latex", "markdown", "csv"},
               [&](const Output& as) { return tables_in(as, runs, {"all", "", {}}); });
    in_formats({"json"}, [&](const Output&) { return report_json(report_of(runs, {}, {}, "")); });
    attempt([&] { verdicts(digests); });

    const auto& run = runs.back().run;
    in_formats({"text", "json"}, [&](const Output& as) {
      return prediction_in(as.format, GridModel(run), {1'000'000, 32, 1, 500});
    });
    in_formats({"text", "json"},
               [&](const Output& as) { return model_check_in(as.format, check_model(run)); });
    static const std::vector programs{made_program().read()};
    job(programs, run);
    make_anonymous(runs);
    if (!attempt([&] { parse_run(run_file_text(run), "file"); })) {
      throw std::logic_error("an exported run cannot be read");
    }
  }

  void rules() const {
    const auto& text = input_->files.front();
    const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(memfd_create("rules", 0), "w"), fclose);
    if (!file || write(fileno(file.get()), text.data(), text.size()) < 0) throw std::runtime_error("no file");
    const auto rules = rules_from({{}, fmt::format("/proc/self/fd/{}", fileno(file.get())), {}});
    const std::vector digests{digest_of(costs_run(), "file", rules)};
    check_rules_apply(rules, digests);
    check("csv", check_in({"csv"}, check_pair(digests.front(), digests.front())));
  }

  void blocks(const SessionAnalysis& analysis) const {
    const auto& session = *analysis.session;
    if (session.timed()) check("text", session_document(analysis, {"text", true}).text({}));
    for (std::size_t process = 0; process < session.processes.size(); ++process) {
      attempt([&] {
        const auto plain = analyze_trace(*session.processes[process], 1);
        check("text", analysis_text(plain));
        auto record = analysis_record(plain);
        add_process(record, analysis, process);
        check("json", json_text(record));
      });
    }
  }

  void traces() const {
    std::vector<Program> programs;
    std::vector<Recording> recordings;
    for (const auto& file : input_->files) {
      if (auto program = parse_program(bytes_of(file), "file")) {
        programs.push_back(std::move(*program));
      } else {
        recordings.push_back(parse_trace(bytes_of(file), "file"));
      }
    }
    const auto sessions = sessions_of(recordings);
    const RecordChoice all{[](const std::string&) { return true; }, true, true};
    std::vector<SessionAnalysis> analyses;
    for (const auto& session : sessions) blocks(analyses.emplace_back(analyze_session(session, all.kernel)));
    if (!programs.empty()) job(programs, costs_run());
    streamed("csv", [&](std::ostream& out) { write_records(sessions, all, out); });
    streamed("csv", [&](std::ostream& out) { write_bins(sessions, all, 7, out); });
    streamed("csv", [&](std::ostream& out) { write_program_records(programs, {}, out); });
    streamed(nullptr, [&](std::ostream& out) { write_perfetto(sessions, all, programs, {}, out); });
    in_formats({"json"}, [&](const Output&) { return report_json(report_of({}, analyses, programs, "")); });
  }

  const Input* input_;
};

}  // namespace blocksched::fuzz
