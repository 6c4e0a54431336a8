#include "analysis/estimators/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/estimators/preemption.h"
#include "analysis/model/error.h"

namespace blocksched {
namespace {

void complete(Session& session) {
  flag_preempted(session.processes);
  for (const auto* const process : session.processes) {
    const auto* const first = session.processes.front();
    session.matches.push_back(process == first ? SmMatch{} : match_sms(*first, *process));
    session.error_ns = std::max({session.error_ns, process->about().timer_tick_ns, finest_timer_tick});
    for (const auto& launch : process->launches) session.period.cover(launch.period);
  }
}

bool same_trace(const Recording& a, const Recording& b) {
  const auto first = [](const Recording& one) {
    return one.launches.empty() ? 0 : one.launches.front().period.begin;
  };
  return a.about().pid == b.about().pid && first(a) == first(b) && first(a) != 0 && first(a) != UINT64_MAX &&
         a.kernels.front() == b.kernels.front();
}

}  // namespace

std::string Session::name_of(KernelId kernel) const {
  const auto& name = processes[kernel.process]->kernels[kernel.kernel];
  return processes.size() == 1 ? name : fmt::format("{} (process {})", name, names[kernel.process]);
}

std::string Session::name_of(Place place) const {
  return place.process == 0 ? fmt::format("SM {}", place.sm)
                            : fmt::format("SM {} of process {}", place.sm, names[place.process]);
}

std::vector<Session> sessions_of(std::span<Recording> recordings) {
  std::vector<Session> sessions;
  for (auto& recording : recordings) {
    const auto known = std::ranges::find_if(sessions, [&recording](const Session& session) {
      return recording.process && session.timed() &&
             session.processes.front()->about().uuid == recording.about().uuid;
    });
    if (known == sessions.end()) {
      sessions.push_back({{&recording}});
      continue;
    }
    for (const auto* const other : known->processes) {
      // It would seem to overlap itself everywhere.
      if (same_trace(*other, recording)) {
        throw BadInput(fmt::format("{} and {} are the same trace", other->file, recording.file));
      }
    }
    known->processes.push_back(&recording);
  }
  std::map<std::int64_t, int> files_of;
  for (const auto& one : recordings) files_of[one.about().pid] += one.process ? 1 : 0;
  for (auto& session : sessions) {
    for (const auto* const one : session.processes) {
      const auto pid = one->about().pid;
      auto& name = session.names.emplace_back(one->process ? std::to_string(pid) : one->file);
      if (one->process && files_of[pid] > 1) name += fmt::format("#{}", one - recordings.data() + 1);
    }
    if (session.timed()) complete(session);
  }
  return sessions;
}

}  // namespace blocksched
