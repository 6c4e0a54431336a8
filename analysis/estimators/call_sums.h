// Sums of some quantity over a thread's calls in any period, each in logarithmic time.
#pragma once

#include <algorithm>
#include <vector>

#include "analysis/model/program.h"

namespace blocksched {

class CallSums {
 public:
  /// `amount` takes a call's place.
  template <class Amount>
  CallSums(const Program& program, Amount amount) : calls_(program.calls) {
    before_.reserve(calls_.size() + 1);
    before_.push_back(0);
    for (std::size_t call = 0; call < calls_.size(); ++call) before_.push_back(before_.back() + amount(call));
  }

  /// A time on a thread, as the calls before it. A call under way counts in proportion.
  struct Place {
    std::size_t calls;
    double part = 0;
  };

  [[nodiscard]] Place place_of(std::uint32_t thread, std::uint64_t time) const {
    const auto next = std::ranges::partition_point(calls_, [=](const CallRecord& call) {
      return call.thread < thread || (call.thread == thread && call.end <= time);
    });
    const bool under_way = next != calls_.end() && next->thread == thread && next->begin < time;
    return {static_cast<std::size_t>(next - calls_.begin()),
            under_way ? ns_between(next->begin, time) / ns_in(*next) : 0};
  }

  [[nodiscard]] double between(Place from, Place to) const { return up_to(to) - up_to(from); }

 private:
  [[nodiscard]] double up_to(Place place) const {
    const double whole = before_[place.calls];
    return place.part == 0 ? whole : whole + place.part * (before_[place.calls + 1] - whole);
  }

  std::span<const CallRecord> calls_;
  std::vector<double> before_;
};

}  // namespace blocksched
