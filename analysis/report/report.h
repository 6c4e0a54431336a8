// The report as one document: sentences, rounded tables and figures. Python only draws it.
#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "analysis/estimators/kernel_statistics.h"
#include "analysis/formats/document.h"
#include "analysis/model/program.h"
#include "analysis/report/figure.h"

namespace blocksched {

/// What a reader must not miss.
struct Alert {
  std::vector<std::string> items;
};

/// Hidden behind its summary until asked for.
struct Folded {
  std::string summary;
  Document document;
};

using Part = std::variant<Document, Alert, Folded, Figure>;

struct Section {
  std::string title;
  std::vector<Part> parts{};
  std::vector<std::string> outcomes{};  ///< What the summary is to say of it.
};

struct Report {
  std::string title;
  std::string subtitle;
  std::vector<Section> sections{};
};

inline constexpr std::size_t max_report_runs = 100;

/// Of labelled runs, traces and programs, at least one in all. An empty title gives one that names the GPUs.
Report report_of(std::span<const NamedRun> runs, std::span<const SessionAnalysis> traces,
                 std::span<const Program> programs, const std::string& title);

}  // namespace blocksched
