// Choosing counters, which CUPTI does for any chip with no GPU.
#include "kernels/cuda/counters/counters.h"

#include "tests/support/cupti.h"
#include "tests/support/shell.h"

#if BLOCKSCHED_HAVE_CUDA
namespace blocksched::test {
namespace {

class Metrics : public testing::Test {
 protected:
  void SetUp() override {
    if (!can_call_cupti()) GTEST_SKIP() << cupti_needs_driver;
    try {
      chip = cuda::chip_named("GH100");
    } catch (const cuda::NoCounters& error) {
      GTEST_SKIP() << error.what();
    }
  }

  [[nodiscard]] std::string refusal_of(const std::vector<std::string>& names) const {
    try {
      return std::to_string(chip->choose(names).size()) + " taken";
    } catch (const cuda::BadMetrics& error) {
      return error.what();
    }
  }

  std::unique_ptr<cuda::Chip> chip;
};

TEST_F(Metrics, TheDefaultSetFitsOnePassFromTuringToBlackwell) {
  for (const auto* const name : {"TU104", "GA100", "GA102", "AD102", "GH100", "GB100", "GB202"}) {
    std::vector<std::string> meanings;
    for (const auto& metric : cuda::chip_named(name)->choose({})) meanings.push_back(metric.meaning);
    EXPECT_THAT(meanings, testing::ElementsAre("blocks launched", "active SMs", "active warps",
                                               "DRAM bytes read", "DRAM bytes written"))
        << name;
  }
  EXPECT_THROW(cuda::chip_named("GP100"), cuda::NoCounters);
}

TEST_F(Metrics, ARefusalGivesTheRemedy) {
  EXPECT_EQ(refusal_of({"sm__ctas_launched.sum", "sm__cycles_active.avg", "sm__ctas_launched.sum"}),
            "2 taken");
  EXPECT_THAT(refusal_of({"sm__ctas_launched.sum", "sm__cycles_active.avg", "sm__warps_active.sum"}),
              HasSubstr("2 passes on a GH100, and sampling has one; leave out sm__warps_active.sum"));
  EXPECT_THAT(refusal_of({"SM__CTAS_launched"}), HasSubstr("did you mean sm__ctas_launched.sum?"));
  EXPECT_THAT(refusal_of({"sm__nothing.sum"}), HasSubstr("--list_metrics"));
}

TEST_F(Metrics, ListedNamesAreKnownAsTheyStand) {
  const auto all = chip->list();
  ASSERT_GT(all.size(), 100U);
  for (std::size_t i = 0; i < all.size(); i += 61) {
    EXPECT_THAT(refusal_of({all[i].name}), Not(HasSubstr("cannot sample")));
  }
}

}  // namespace
}  // namespace blocksched::test
#endif
