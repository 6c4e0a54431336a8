#include "kernels/cuda/nvml.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace blocksched::test {
namespace {

using cuda::Nvml;

class MockNvml : public testing::Test {
 protected:
  void SetUp() override {
    if (std::string_view(BLOCKSCHED_NVML_MOCK).empty()) GTEST_SKIP() << "the toolkit has no nvml.h";
  }
};

void expect_nothing_known(const Nvml& nvml) {
  EXPECT_FALSE(nvml.clock_mhz(Nvml::Clock::sm));
  EXPECT_FALSE(nvml.max_clock_mhz(Nvml::Clock::sm));
  EXPECT_FALSE(nvml.power_mw());
  EXPECT_FALSE(nvml.temperature_c());
  EXPECT_FALSE(nvml.persistence_mode());
  EXPECT_FALSE(nvml.mig());
  EXPECT_FALSE(nvml.throttle_reasons());
}

TEST_F(MockNvml, FindsTheGpuByItsUuid) {
  const Nvml nvml("aa", BLOCKSCHED_NVML_MOCK);
  EXPECT_EQ(nvml.driver_version(), "580.178.04");
  EXPECT_EQ(nvml.clock_mhz(Nvml::Clock::sm), 1755);
  EXPECT_EQ(nvml.clock_mhz(Nvml::Clock::memory), 2619);
  EXPECT_EQ(nvml.max_clock_mhz(Nvml::Clock::sm), 1980);
  EXPECT_EQ(nvml.power_mw(), 151'400);
  EXPECT_EQ(nvml.temperature_c(), 38);
  EXPECT_EQ(nvml.persistence_mode(), true);
  EXPECT_EQ(nvml.mig(), false);
  EXPECT_THAT(nvml.throttle_reasons().value(), testing::ElementsAre("power_cap", "hardware_thermal"));
}

TEST_F(MockNvml, AsksAMigInstancesParent) {
  const Nvml nvml("bb", BLOCKSCHED_NVML_MOCK);
  EXPECT_EQ(nvml.mig(), true);
  EXPECT_EQ(nvml.clock_mhz(Nvml::Clock::sm), 1755);
}

TEST_F(MockNvml, ADeniedOrUnknownValueIsAbsent) {
  for (const auto* uuid : {"cc", "dd"}) {
    const Nvml nvml(uuid, BLOCKSCHED_NVML_MOCK);
    EXPECT_EQ(nvml.driver_version(), "580.178.04");
    expect_nothing_known(nvml);
  }
}

TEST(Nvml, MayBeMissingAltogether) {
  const Nvml nvml("aa", "libno-such-library.so");
  EXPECT_FALSE(nvml.driver_version());
  expect_nothing_known(nvml);
}

}  // namespace
}  // namespace blocksched::test
