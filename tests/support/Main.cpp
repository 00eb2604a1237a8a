// Runs the tests under MPI, or one of the scenes that need a process to themselves.
#include <Hedra_DeviceScalar.hpp>
#include <Hedra_Shell.hpp>
#include <Hedra_Solver.hpp>
#include <Hedra_VectorMath.hpp>

#include "support/Testing.hpp"

namespace Support {
namespace {

std::int64_t liveAllocations = 0;

// Hedra says what to initialise, and holds nothing once Kokkos has ended.
int lifetime(int argc, char** argv) {
  const auto needs = [](const char* library) {
    return refuses([] { const Hedra::TransferLog log; }, {text(library, " is not initialised"), "Tpetra::ScopeGuard"});
  };
  bool fine = needs("MPI");
  MPI_Init(&argc, &argv);
  fine = fine && needs("Kokkos");
  Hedra::DeviceScalar<> survivor;
  {
    const Tpetra::ScopeGuard trilinos(&argc, &argv);
    namespace Tools = Kokkos::Tools::Experimental;
    const auto count = [](const char* name, int by) {
      liveAllocations += std::string_view(name).rfind("Hedra", 0) == 0 ? by : 0;
    };
    static const std::function<void(const char*, int)> counter = count;
    Tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* name, const void*, std::uint64_t) { counter(name, 1); });
    Tools::set_deallocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* name, const void*, std::uint64_t) { counter(name, -1); });
    const Hedra::FixedMatrix<> A = Sparse::tridiagonal(3).fixed();
    Vector x(A.getDomainMap());
    fine = fine && Hedra::Solver<>(A).solve(vectorOf(A.getRangeMap(), {1, 0, 1}), x).converged() && liveAllocations > 0;
    survivor = Hedra::norm2(x);
  }
  fine = fine && liveAllocations == 0 && refuses([&] { survivor.value(); }, {"Kokkos is not initialised"});
  MPI_Finalize();
  return fine ? 0 : 1;
}

// One rank's callable throws while the others wait for it. The program must stop, with the message.
int lonelyFailure(int argc, char** argv) {
  const Tpetra::ScopeGuard trilinos(&argc, &argv);
  const Hedra::Shell<> A(evenMap(8), [](const Vector& x, Vector& y) {
    if (rank() == 1) throw std::runtime_error("the user's own trouble");
    y.assign(x);
  });
  Vector x(A.getDomainMap());
  return Hedra::Solver<>(A).solve(vectorOf(A.getRangeMap(), Values(8, 1)), x).iterations;
}

// A fill reads through another graph's reader, whose columns mean other entries. The program must stop, and say so.
int foreignReader(int argc, char** argv) {
  const Tpetra::ScopeGuard trilinos(&argc, &argv);
  Hedra::FixedMatrix<> A = Sparse::diffusion(3).fixed(), other = Sparse::tridiagonal(9).fixed();
  const auto u = other.ghosted(Vector(other.getDomainMap()));
  A.fillRows(
      "foreign", KOKKOS_LAMBDA(Hedra::Row<> row) { row[0] = u(row.column(0)); });
  Kokkos::fence();
  return 0;
}

class FailuresOnly : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "rank " << rank() << ": " << result << '\n';
  }
};

}  // namespace
}  // namespace Support

int main(int argc, char** argv) {
  using namespace Support;
  const std::string scene = argc > 1 ? argv[1] : "";
  if (scene == "lifetime") return lifetime(argc, argv);
  if (scene == "foreign-reader") return foreignReader(argc, argv);
  if (scene == "lonely-failure") return lonelyFailure(argc, argv);

  const Tpetra::ScopeGuard trilinos(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  if (rank() > 0) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailuresOnly);
  }
  const bool failed = RUN_ALL_TESTS() != 0 || testing::UnitTest::GetInstance()->test_to_run_count() == 0;
  return Hedra::Detail::onAnyRank(*world(), failed) ? 1 : 0;
}
