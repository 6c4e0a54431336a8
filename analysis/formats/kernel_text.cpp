#include "analysis/formats/kernel_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/formats/rounding.h"

namespace blocksched {
namespace {

constexpr std::size_t most_in_detail = 10;
constexpr std::size_t most_overlaps = 20;
constexpr std::size_t drawn_bins = 12;

/// "0-15, 32".
std::string ranges_of(const std::map<std::uint16_t, std::uint64_t>& sms, const Output& output) {
  std::vector<std::string> ranges;
  for (auto first = sms.begin(); first != sms.end();) {
    auto last = first;
    while (std::next(last) != sms.end() && std::next(last)->first == last->first + 1) ++last;
    ranges.push_back(first == last ? std::to_string(first->first)
                                   : fmt::format("{}-{}", first->first, last->first));
    first = std::next(last);
  }
  return some_of(ranges, output);
}

std::string process_line(const Session& session, std::size_t index) {
  const auto& recording = *session.processes[index];
  const auto process = recording.about();
  const auto* const mps = process.mps == true ? "under MPS" : "without MPS";
  return fmt::format("{}: process {}, {}, with {} SMs; {} recorded", recording.file, session.names[index],
                     process.mps ? mps : "MPS unknown", process.sm_count,
                     counted(recording.blocks(), "block"));
}

std::string identity_line(const Session& session, std::size_t index) {
  const auto& [same, differing, launches] = session.matches[index];
  std::set<std::uint16_t> exceptions;
  for (const auto& [launch, ids] : same) exceptions.insert(ids.begin(), ids.end());
  auto line = fmt::format("Process {} numbers the SMs as process {} does in {} of {} launches",
                          session.names[index], session.names[0], same.size(), launches);
  if (!exceptions.empty()) line += fmt::format(", but for {}", counted(exceptions.size(), "id"));
  if (same.size() < launches) {
    line += fmt::format("; {} differ, and {} cannot be told", differing, launches - same.size() - differing);
  }
  return line +
         (same.size() == launches && exceptions.empty() ? "." : ". SMs that do not match are kept apart.");
}

std::string sharing_line(const Session& session, const Sharing& sharing) {
  const bool known = std::ranges::all_of(
      session.processes, [](const Recording* one) { return one->process && one->process->mps; });
  if (sharing.together_ns > 0 && !known) {
    return "Whether the processes ran together or took turns is not known.";
  }
  if (sharing.together_ns > 0) {
    return fmt::format("The processes ran together for {}.",
                       time_text(static_cast<double>(sharing.together_ns)));
  }
  if (!sharing.turn_ns) {
    return sharing.interleaved ? "The processes took turns." : "The processes ran one after another.";
  }
  return fmt::format("The processes took turns: {} switches, a median of {} apart.", sharing.switches,
                     time_text(*sharing.turn_ns));
}

void add_overlaps(Document& document, const SessionAnalysis& analysis, const Output& output) {
  const auto& overlaps = analysis.sharing.overlaps;
  const auto& session = *analysis.session;
  std::vector<TextRow> rows{
      {"kernel", "overlapped with", "on these SMs", "on the GPU for", "on such an SM for"}};
  for (const auto& one :
       std::span(overlaps).first(output.all ? overlaps.size() : std::min(overlaps.size(), most_overlaps))) {
    double sum = 0;
    for (const auto& [sm, ns] : one.on_sm_ns) sum += static_cast<double>(ns);
    const bool apart =
        one.first.process != one.second.process &&
        std::ranges::any_of(std::array{one.first.process, one.second.process}, [&session](std::size_t i) {
          return session.matches[i].same.size() < session.matches[i].launches;
        });
    const auto* const nowhere = apart ? "unknown" : "none";
    rows.push_back({session.name_of(one.first),
                    one.first == one.second ? "itself" : session.name_of(one.second),
                    one.on_sm_ns.empty() ? nowhere : ranges_of(one.on_sm_ns, output),
                    time_text(static_cast<double>(one.on_gpu_ns)),
                    one.on_sm_ns.empty() ? "-" : time_text(sum / static_cast<double>(one.on_sm_ns.size()))});
  }
  document.table(rows, 3);
  if (rows.size() <= overlaps.size()) {
    document.paragraph(fmt::format("And {} more; --all lists them.", overlaps.size() + 1 - rows.size()));
  }
  if (overlaps.empty()) {
    document.paragraph("No two traced launches overlapped by more than the timeline's error.");
  }
}

void add_spread(std::vector<TextRow>& rows, const std::string& name, const Histogram& histogram) {
  if (histogram.cycles.empty()) return;
  auto& row = rows.emplace_back(
      TextRow{name, std::to_string(count(histogram)), fmt::format("{:.0f}", mean(histogram))});
  for (const double level : {0.0, 0.1, 0.5, 0.9, 0.99, 1.0}) {
    row.push_back(fmt::format("{:.0f}", quantile(histogram, level)));
  }
}

std::string sparkline(const std::vector<double>& shares) {
  constexpr std::array levels{"_", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string line;
  for (const double share : shares) {
    line += levels.at(static_cast<std::size_t>(std::clamp(std::ceil(8 * share - 0.01), 0.0, 8.0)));
  }
  return line;
}

std::vector<std::string> gap_lines(const SmUse& use) {
  if (!use.has_gaps) return {"The gaps between blocks this long are not known."};
  std::vector<std::string> lines;
  if (use.lost.count > 0) {
    lines.push_back(
        fmt::format("Lost between blocks: {} of the slots' time, in {} with a median of {:.0f} cycles. That "
                    "includes the tracer's own exit.",
                    percent(use.lost.share), counted(use.lost.count, "gap"), quantile(use.lost_cycles, 0.5)));
  }
  if (use.beside_traced.count > 0) {
    lines.push_back(fmt::format("Not overhead: {} of the slots' time, in {} beside other traced kernels.",
                                percent(use.beside_traced.share), counted(use.beside_traced.count, "gap")));
  }
  if (use.unexplained.count > 0) {
    lines.push_back(
        fmt::format("Unexplained: {} of the slots' time, in {} that were long or left the SM short of "
                    "blocks. Untraced work may have held the room, or dispatch did not keep up.",
                    percent(use.unexplained.share), counted(use.unexplained.count, "gap")));
  }
  if (lines.empty()) {
    lines.emplace_back(
        "There are no gaps between blocks: no SM got more of a launch's blocks than it has room for.");
  }
  return lines;
}

void add_use(Document& document, const KernelStatistics& kernel, const SmUse& use, bool drawn) {
  std::vector<std::string> lines;
  if (use.launches < kernel.launches) {
    lines.push_back(
        fmt::format("The rest is from the {} of {} launches that have every block, and none preempted.",
                    use.launches, kernel.launches));
  }
  lines.push_back(
      fmt::format("Achieved occupancy: {} of a busy SM's warps, where {} would fit.{}",
                  percent(use.achieved_occupancy), percent(use.possible_occupancy),
                  kernel.warps.cycles.cycles.empty() ? " Each warp counts for as long as its block." : ""));
  if (drawn && kernel.occupancy) {
    lines.push_back(fmt::format("Over launch {}, of all SMs: {}", kernel.occupancy->launch,
                                sparkline(kernel.occupancy->shares)));
  }
  lines.push_back(fmt::format(
      "Imbalance: a launch's busiest SM works {} longer than the mean of those it uses; {} in all.",
      percent(use.imbalance), counted(use.by_sm.size(), "SM")));
  lines.push_back(fmt::format("Tail: the first SM finishes {} before the last, {} of a launch of {}.",
                              time_text(use.tail_ns), percent(use.tail_ns / use.mean_ns),
                              time_text(use.mean_ns)));
  std::ranges::move(gap_lines(use), std::back_inserter(lines));
  document.list(lines);
}

std::string shape_of(const KernelStatistics& kernel) {
  std::vector<std::string> shapes;
  for (const auto& [blocks, threads, blocks_per_sm] : kernel.shapes) {
    if (threads > 0) {
      shapes.push_back(fmt::format("{} of {}, {} an SM", counted(blocks, "block"), counted(threads, "thread"),
                                   blocks_per_sm));
    }
  }
  if (shapes.size() > 2) shapes = {shapes.front(), counted(shapes.size() - 1, "other shape")};
  return fmt::format("{}", fmt::join(shapes, "; "));
}

}  // namespace

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string time_text(double ns) {
  const auto unit = unit_for("ns", ns);
  return fmt::format("{:.{}f} {}", ns / unit.size, unit.size == 1 || ns >= 100 * unit.size ? 0 : 2,
                     unit.name);
}

void add_histogram(Document& document, const std::string& name, const Histogram& histogram) {
  constexpr double longest_bar = 50;
  if (histogram.cycles.empty()) return;
  const auto bins = bins_of(histogram, drawn_bins);
  const auto most = std::ranges::max(bins, {}, &Bin::count).count;
  const auto digits = [](std::uint64_t number) { return std::to_string(number).size(); };
  std::vector<TextRow> rows{{"cycles", name}};
  for (const auto& [low, high, number] : bins) {
    std::string bar;
    for (auto left =
             std::lround(std::ceil(longest_bar * static_cast<double>(number) / static_cast<double>(most)));
         left > 0; --left) {
      bar += "█";
    }
    rows.push_back({fmt::format("{1:>{0}} to {2:>{0}}", digits(bins.back().high), low, high),
                    fmt::format("{:>{}} {}", number, digits(most), bar)});
  }
  document.table(rows, 2);
}

void add_session(Document& document, const SessionAnalysis& analysis, const Output& output) {
  const auto& session = *analysis.session;
  document.heading(fmt::format("{} over {}", session.processes.front()->gpu.value_or("A GPU"),
                               time_text(static_cast<double>(session.period.length()))));
  std::vector<std::string> lines;
  lines.reserve(2 * session.processes.size() + 1);
  for (std::size_t i = 0; i < session.processes.size(); ++i) lines.push_back(process_line(session, i));
  lines.push_back(fmt::format("Starts on the common timeline are good to {} ns.", session.error_ns));
  if (session.processes.size() > 1) lines.push_back(sharing_line(session, analysis.sharing));
  for (std::size_t i = 1; i < session.processes.size(); ++i) lines.push_back(identity_line(session, i));
  document.list(lines);
  add_overlaps(document, analysis, output);
}

std::vector<std::string> flaws_in(const SessionAnalysis& analysis) {
  std::vector<std::string> flaws;
  for (const auto* const process : analysis.session->processes) {
    if (process->cut_off) {
      flaws.push_back(process->file +
                      " is cut off. Its whole records are used, and what came later is unknown.");
    }
  }
  const auto unknown = [](const Recording* one) { return one->process && !one->process->mps; };
  if (analysis.sharing.together_ns > 0 && std::ranges::any_of(analysis.session->processes, unknown)) {
    flaws.emplace_back(
        "A toolkit before CUDA 12.3 cannot say whether MPS is attached. Without MPS these processes took "
        "turns, and their overlap and their longest blocks are pauses.");
  }
  for (const auto& kernel : analysis.kernels) {
    const auto add = [&](std::uint64_t blocks, const char* what) {
      if (blocks > 0) {
        flaws.push_back(
            fmt::format("{}: {} {}", analysis.session->name_of(kernel.id), counted(blocks, "block"), what));
      }
    };
    add(kernel.dropped, "dropped, for want of room in the tracer's buffer.");
    add(kernel.missing,
        "missing: the launch failed or had another shape than given, or the kernel lacks BLOCKSCHED_TRACE.");
    add(kernel.incomplete, "with a warp that wrote no record.");
    add(count(kernel.blocks.preempted), "flagged as preempted, and counted apart.");
  }
  return flaws;
}

void add_kernel(Document& document, const Session& session, const KernelStatistics& kernel, bool drawn) {
  const auto shape = shape_of(kernel);
  document.heading(fmt::format("{}: {} launch{}{}{}", session.name_of(kernel.id), kernel.launches,
                               kernel.launches == 1 ? "" : "es",
                               kernel.replays > 0 ? fmt::format(" ({} in graphs)", kernel.replays) : "",
                               shape.empty() ? "" : ", " + shape));
  std::vector<TextRow> rows{{"duration", "count", "mean", "min", "p10", "median", "p90", "p99", "max"}};
  for (const auto& [name, durations] : {std::pair{"block", &kernel.blocks}, {"warp", &kernel.warps}}) {
    add_spread(rows, with_unit(name, "cycles"), durations->cycles);
    add_spread(
        rows,
        with_unit(name, kernel.sm_clock_mhz ? fmt::format("ns at {:.0f} MHz", *kernel.sm_clock_mhz) : "ns"),
        durations->ns);
    add_spread(rows, fmt::format("preempted {} (cycles)", name), durations->preempted);
  }
  document.table(rows);
  if (drawn) {
    add_histogram(document, "blocks", kernel.blocks.cycles);
    add_histogram(document, "warps", kernel.warps.cycles);
  }
  if (kernel.use) {
    add_use(document, kernel, *kernel.use, drawn);
  } else if (session.timed()) {
    document.paragraph(
        "No launch has every block and none preempted, so there is no occupancy, imbalance, tail or gap.");
  }
}

Document session_document(const SessionAnalysis& analysis, const Output& output) {
  Document document;
  add_session(document, analysis, output);
  if (const auto flaws = flaws_in(analysis); !flaws.empty()) {
    document.heading("Warnings");
    document.list(flaws);
  }
  std::vector<std::string> others;
  for (std::size_t i = 0; i < analysis.kernels.size(); ++i) {
    if (output.all || i < most_in_detail) {
      add_kernel(document, *analysis.session, analysis.kernels[i], true);
    } else {
      others.push_back(analysis.session->name_of(analysis.kernels[i].id));
    }
  }
  if (!others.empty()) {
    document.heading(
        fmt::format("Shorter in total, and shown by --all or --kernel: {}", some_of(others, output)));
  }
  return document;
}

}  // namespace blocksched
