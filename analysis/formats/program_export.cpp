#include "analysis/formats/program_export.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>

#include "analysis/formats/delimited.h"
#include "analysis/formats/program_flaws.h"
#include "analysis/formats/program_text.h"
#include "analysis/formats/records.h"
#include "analysis/formats/row_buffer.h"

namespace blocksched {
namespace {

/// Counts, bytes and ns are whole numbers in one process, and keep all their digits.
Record number(std::optional<double> value) {
  constexpr double exact = 0x1p53;
  if (value && *value == std::round(*value) && std::abs(*value) < exact) {
    return static_cast<std::int64_t>(*value);
  }
  return value;
}

std::string number_text(std::optional<double> value) { return value ? number(value).dump() : ""; }

Record row_record(const JobAnalysis& job, const ProgramTable& table, const ProgramRow& row) {
  Record record{{"name", row.name}};
  if (table.key == "ranges") record["depth"] = row.depth;
  for (std::size_t i = 0; i < row.values.size(); ++i) record[table.columns[i].key] = number(row.values[i]);
  for (std::size_t i = 0; i < row.spreads.size(); ++i) {
    if (const auto& spread = row.spreads[i]) {
      record["spread"][table.columns[i].key] = {{"min", number(spread->least)},
                                                {"max", number(spread->greatest)},
                                                {"deviation", spread->deviation},
                                                {"max_in", job.programs[spread->greatest_at].program->file}};
    }
  }
  return record;
}

void add_tables(Record& into, const JobAnalysis& job, const std::vector<ProgramTable>& tables) {
  for (const auto& table : tables) {
    auto rows = Record::array();
    for (const auto& row : table.rows) rows.push_back(row_record(job, table, row));
    if (table.key == "summary" || table.key == "resources") {
      rows.front().erase("name");
      into[table.key] = std::move(rows.front());
    } else {
      into[table.key] = std::move(rows);
    }
  }
}

Record process_record(const JobAnalysis& job, const ProgramAnalysis& analysis) {
  const auto& program = *analysis.program;
  Record record{{"file", program.file},
                {"program", program.name},
                {"host", program.host},
                {"pid", program.pid},
                {"rank", program.rank},
                {"ranks", program.ranks},
                {"exit_status", program.exit_status},
                {"signal", program.signal},
                {"whole", !program.cut_off && losses_in(program.status, program.exited).empty()},
                {"dropped_records", program.status.dropped},
                {"dropped_ranges", program.status.dropped_ranges},
                {"counter_overflows", program.overflows},
                {"warnings", flaws_in(analysis, job.diagnosed)},
                {"recording_cost", nullptr}};
  if (const auto& cost = program.cost) {
    record["recording_cost"] = {{"launch_ns", cost->launch_ns},
                                {"node_ns", cost->node_ns},
                                {"call_ns", cost->call_ns},
                                {"empty_kernel_ns", cost->empty_kernel_ns},
                                {"recorded_launch_ns", cost->recorded_launch_ns}};
  }
  add_tables(record, job, analysis.tables);
  return record;
}

void add_rows(std::string& text, const std::string& file, const std::vector<ProgramTable>& tables) {
  for (const auto& table : tables) {
    std::vector<std::string> paths;
    for (const auto& row : table.rows) {
      paths.resize(row.depth);
      paths.push_back(paths.empty() ? row.name : paths.back() + " / " + row.name);
      const auto start = fmt::format("{},{},{}", csv_text(file), table.key, csv_text(paths.back()));
      for (std::size_t i = 0; i < row.values.size(); ++i) {
        if (!row.values[i]) continue;
        const auto spread = row.spreads.empty() ? std::nullopt : row.spreads[i];
        text += fmt::format("{},{},{},{}\n", start, table.columns[i].key, number_text(row.values[i]),
                            spread ? fmt::format("{},{},{}", number_text(spread->least),
                                                 number_text(spread->greatest), csv_number(spread->deviation))
                                   : ",,");
      }
    }
  }
}

class Rows : public RowBuffer {
 public:
  Rows(const Program& program, std::uint64_t origin, std::ostream& to)
      : RowBuffer(to), process_(csv_text(process_name(program))), origin_(origin) {
    names_.reserve(program.names.size());
    for (const auto& name : program.names) names_.push_back(csv_text(name));
    for (const auto& [thread, name] : program.threads) threads_[thread] = csv_text(name);
  }

  [[nodiscard]] const std::string& name(std::uint32_t number) const { return names_[number]; }
  [[nodiscard]] const std::string& thread(std::uint32_t id) const { return threads_.at(id); }

  /// `rest` is the cells from `thread` on.
  template <class... Cells>
  void add(std::string_view kind, const std::string& name, const Period& period, const Cells&... rest) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{}"), process_, kind, name);
    if (period.begin == 0) {
      text.append(std::string_view(",,"));
    } else {
      fmt::format_to(fmt::appender(text), FMT_COMPILE(",{},{}"), period.begin - origin_,
                     period.end - period.begin);
    }
    (fmt::format_to(fmt::appender(text), FMT_COMPILE(",{}"), rest), ...);
    end_row();
  }

 private:
  std::string process_;
  std::uint64_t origin_;
  std::vector<std::string> names_;
  std::map<std::uint32_t, std::string> threads_;
};

void add_work(Rows& rows, const Program& program) {
  const std::string none;
  for (std::size_t i = 0; i < program.work.size(); ++i) {
    const auto& work = program.work[i];
    const auto* const call = program.callers[i] == nothing ? nullptr : &program.calls[program.callers[i]];
    const bool kernel = work.kind == WorkKind::kernel;
    const auto* const other = work.kind == WorkKind::set ? "fill" : "copy";
    rows.add(kernel ? "kernel" : other, rows.name(work.name), {work.begin, work.end},
             call == nullptr ? none : rows.thread(call->thread), work.device, work.stream,
             call == nullptr ? work.correlation : call->correlation, work.amount, kernel ? "blocks" : "bytes",
             kernel ? std::to_string(work.block_size) : none,
             work.graph == 0 ? none : std::to_string(work.graph));
  }
}

void add_ranges(Rows& rows, const Program& program) {
  for (const auto& range : program.ranges) {
    rows.add(range.mark ? "mark" : "range", rows.name(range.name), range.period, rows.thread(range.thread),
             ",,,,,,");
  }
}

void add_samples(Rows& rows, const Program& program) {
  for (const auto& series : program.series) {
    const auto name = csv_text(series.name);
    const auto unit = csv_text(series.unit);
    for (const auto& sample : series.samples) {
      rows.add(series.counter ? "counter" : "sensor", name, {sample.begin, sample.end}, "", series.device,
               ",", sample.value, unit, ",");
    }
  }
}

}  // namespace

std::string job_json(const JobAnalysis& job) {
  if (job.programs.size() == 1) return json_text(process_record(job, job.programs.front()), 2);
  Record record{{"warnings", flaws_in(job)}};
  add_tables(record, job, job.means);
  for (const auto& one : job.programs) record["processes"].push_back(process_record(job, one));
  return json_text(record, 2);
}

std::string job_csv(const JobAnalysis& job) {
  std::string text = "file,table,name,quantity,value,min,max,deviation\n";
  add_rows(text, "", job.means);
  for (const auto& one : job.programs) add_rows(text, one.program->file, one.tables);
  return text;
}

std::uint64_t origin_of(std::span<const Program> programs) {
  std::uint64_t origin = UINT64_MAX;
  for (const auto& program : programs) {
    origin = std::min(origin, program.life.begin);
    for (const auto& series : program.series) {
      if (!series.samples.empty()) origin = std::min(origin, series.samples.front().begin);
    }
  }
  return origin;
}

void write_program_records(std::span<const Program> programs, const ProgramRecords& choice,
                           std::ostream& out) {
  out << "process,kind,name,start_ns,duration_ns,thread,gpu,stream,correlation,value,unit,block_size,graph\n";
  const auto origin = origin_of(programs);
  for (const auto& program : programs) {
    Rows rows(program, origin, out);
    for (const auto& call : std::span(program.calls).first(choice.has("calls") ? program.calls.size() : 0)) {
      rows.add("call", rows.name(call.name), {call.begin, call.end}, rows.thread(call.thread), ",",
               call.correlation, call.result, "status,,");
    }
    if (choice.has("work")) add_work(rows, program);
    if (choice.has("ranges")) add_ranges(rows, program);
    if (choice.has("samples")) add_samples(rows, program);
    rows.send();
  }
}

}  // namespace blocksched
