#include <catch2/catch_test_macros.hpp>

#include <contactnet/core/cpu_quota.hpp>
#include <contactnet/core/resources.hpp>
#include "tests/support/paths.hpp"

namespace contactnet {

TEST_CASE("the tightest control group bounds memory, and cached files do not count") {
  const test::ScratchFolder root;
  root.write("proc/meminfo", "MemTotal: 900 kB\nMemFree: 1 kB\nMemAvailable:   800 kB\n");
  CHECK(unclaimed_memory(root.path()) == 800 * 1024);

  SECTION("v2, limited on the job and not on its step") {
    root.write("proc/self/cgroup", "0::/job/step\n");
    root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
    root.write("sys/fs/cgroup/job/memory.max", "5000\n");
    root.write("sys/fs/cgroup/job/memory.current", "4000\n");
    root.write("sys/fs/cgroup/job/memory.stat", "anon 1000\ninactive_file 2000\nactive_file 500\n");
    CHECK(unclaimed_memory(root.path()) == 3500);
  }
  SECTION("v1, in a container that sees its group at the top") {
    root.write("proc/self/cgroup", "5:cpu,cpuacct:/x\n4:memory:/docker/abc\n0::/\n");
    root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
    root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
    root.write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 1000\n");
    CHECK(unclaimed_memory(root.path()) == 5000);
  }
}

TEST_CASE("a container's CPU quota bounds the threads") {
  const test::ScratchFolder root;
  root.write("proc/self/cgroup", "5:cpu,cpuacct:/x\n3:cpuset:/\n0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  CHECK(cpu_quota(root.path()) > 4096);
  root.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  CHECK(cpu_quota(root.path()) == 3);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  CHECK(cpu_quota(root.path()) == 1);
}

}  // namespace contactnet
