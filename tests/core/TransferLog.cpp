#include "support/Testing.hpp"

namespace Support {

HEDRA_TEST(CoreLog, CountsAllocationsAndCopiesByStage) {
  Vector x = vectorOf(evenMap(100), randomValues(100, 1));
  Hedra::TransferLog log;
  const Kokkos::View<double*> device("device", 50);
  const Kokkos::View<double*, Kokkos::HostSpace> host("host", 50);
  for (int visit = 0; visit < 2; ++visit) {
    const auto stage = log.stage("copies");
    Kokkos::deep_copy(device, host);
    Kokkos::deep_copy(device, 1.0);
    const auto inner = log.stage("Tpetra");
    x.scale(2);
    Hedra::Detail::writable(x);
    x.getLocalViewHost(Tpetra::Access::ReadOnly);
  }
  EXPECT_EQ(log["copies"].visits, 2);
  EXPECT_EQ(log["copies"].toDevice.bytes, onGpu ? 800 : 0);
  EXPECT_EQ(log["copies"].toHost.count + log["copies"].allocations.count, 0);
  EXPECT_EQ(log["Tpetra"].toHost.bytes, onGpu ? 16 * static_cast<std::int64_t>(x.getLocalLength()) : 0);
  EXPECT_GE(log.total().allocations.bytes, 800);
  std::ostringstream table;
  log.print(table, *world());
  EXPECT_EQ(table.str().find("\nTpetra") != std::string::npos, rank() == 0);
  EXPECT_TRUE(refuses([&] { log["absent"]; }, {"absent"}));
}

HEDRA_TEST(CoreLog, AScopeNamesAPlantedAllocationOnEveryRank) {
  const auto planted = [] {
    const Hedra::ResidentScope scope("step", world());
    if (rank() == ranks() - 1) const Kokkos::View<int*> stray("stray array", 7);
  };
  EXPECT_TRUE(refuses(planted, {"\"step\"", "\"stray array\"", "allocated", text("rank ", ranks() - 1)}));
}

HEDRA_TEST(CoreLog, AScopeNamesAPlantedCopy) {
  if (!onGpu) GTEST_SKIP() << "the host is the device";
  const Kokkos::View<double*> temperature("temperature", 9);
  const auto mirror = Kokkos::create_mirror_view(temperature);
  const auto planted = [&] {
    const Hedra::ResidentScope scope("step", world());
    Kokkos::deep_copy(mirror, temperature);
  };
  EXPECT_TRUE(refuses(planted, {"\"temperature\" (72 bytes) was copied to the host"}));
}

HEDRA_TEST(CoreLog, SaysWhereAVectorsValuesAre) {
  Vector x = vectorOf(evenMap(8), Values(8, 1));
  EXPECT_EQ(Hedra::residence(x), onGpu ? Hedra::Residence::Host : Hedra::Residence::Both);
  x.getLocalViewDevice(Tpetra::Access::ReadOnly);
  EXPECT_EQ(Hedra::residence(x), Hedra::Residence::Both);
  x.getLocalViewDevice(Tpetra::Access::ReadWrite);
  EXPECT_EQ(Hedra::residence(x), onGpu ? Hedra::Residence::Device : Hedra::Residence::Both);
}

HEDRA_TEST(CoreLog, LivesBesideAToolAndLeavesNoHook) {
  namespace Tools = Kokkos::Tools::Experimental;
  static int heard = 0;
  const auto tool = +[](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++heard; };
  const auto before = Tools::get_callbacks();
  Tools::set_allocate_data_callback(tool);
  {
    const Hedra::TransferLog log;
    const Kokkos::View<int*> array("array", 3);
    EXPECT_EQ(log.total().allocations.count, heard);
    EXPECT_EQ(heard, 1);
  }
  EXPECT_EQ(Tools::get_callbacks().allocate_data, tool);
  EXPECT_EQ(Tools::get_callbacks().begin_deep_copy, before.begin_deep_copy);
  Tools::set_allocate_data_callback(before.allocate_data);
}

}  // namespace Support
