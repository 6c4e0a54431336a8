// A test that needs a GPU, and skips visibly without one.
#pragma once

#include "bench/harness/cpus.h"
#include "kernels/cuda/device.h"
#include "tests/support/shell.h"

namespace blocksched::test {

class GpuTest : public Shell {
 protected:
  void SetUp() override {
    try {
      cuda::device_count();
    } catch (const cuda::Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  /// A `Gpu` pins its thread, and the programs that later tests start would inherit that one CPU.
  void TearDown() override { run_on(cpus_); }

 private:
  std::vector<int> cpus_ = allowed_cpus();
};

/// A test of measured values, which a sanitizer's rewritten kernels cannot give.
class TimedGpuTest : public GpuTest {
 protected:
  void SetUp() override {
    if (std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr) GTEST_SKIP() << "under compute-sanitizer";
    GpuTest::SetUp();
  }
};

}  // namespace blocksched::test
