// Filling matrices, and setting them up.
#include <unistd.h>

#include <MatrixMarket_Tpetra.hpp>
#include <filesystem>

#include "Peers.hpp"
#include "Problems.hpp"

namespace Bench {
namespace {

// So cheap that the time is that of putting it in place.
struct CheapElement {
  KOKKOS_FORCEINLINE_FUNCTION static double entry(int element, int a, int b) {
    return (1 + 1e-3 * (element & 63)) * (a == b ? 7.0 : -1.0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Hedra::ElementRow<8>& row) const {
    for (int b = 0; b < 8; ++b) row[b] = entry(row.element(), row.node(), b);
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Hedra::ElementMatrix<8>& K) const {
    for (int k = 0; k < 64; ++k) K(k / 8, k % 8) = entry(K.element(), k / 8, k % 8);
  }
};

// Kokkos Kernels' sumIntoValues from a thread for each element or for each of its rows; on one rank.
template <int Corners, bool ByRow, class Functor>
void stockElementFill(Tpetra::CrsMatrix<>& A, const Hedra::ElementMesh<>& mesh, const Functor& functor) {
  A.resumeFill();
  A.setAllToScalar(0);
  {
    const auto local = A.getLocalMatrixDevice();
    const Hedra::ElementNodes nodes = mesh.nodes();
    const bool atomic = Kokkos::DefaultExecutionSpace().concurrency() > 1;
    Kokkos::parallel_for(
        "stock elements", Range(0, std::int64_t{mesh.elements()} * (ByRow ? Corners : 1)), KOKKOS_LAMBDA(int i) {
          const int element = ByRow ? i / Corners : i;
          int columns[Corners];
          for (int a = 0; a < Corners; ++a) columns[a] = nodes(element, a).value;
          if (ByRow) {
            Hedra::ElementRow<Corners> row(element, i % Corners);
            functor(row);
            local.sumIntoValues(nodes(element, i % Corners).value, columns, Corners, &row[0], true, atomic);
          } else {
            Hedra::ElementMatrix<Corners> K(element);
            functor(K);
            for (int a = 0; a < Corners; ++a) local.sumIntoValues(columns[a], columns, Corners, &K(a, 0), true, atomic);
          }
        });
  }
  A.fillComplete();
}

template <int Corners, bool ByRow, class Functor>
void insertElements(Hedra::FixedMatrix<>& A, const Hedra::ElementMesh<>& mesh, const Functor& functor) {
  Hedra::OpenFill<> fill(A, Hedra::Sync::Atomic);
  const auto inserter = fill.inserter();
  const Hedra::ElementNodes nodes = mesh.nodes();
  Kokkos::parallel_for(
      "insert elements", Range(0, std::int64_t{mesh.elements()} * (ByRow ? Corners : 1)), KOKKOS_LAMBDA(int i) {
        const int element = ByRow ? i / Corners : i;
        Hedra::LocalColumn columns[Corners];
        for (int a = 0; a < Corners; ++a) columns[a] = nodes(element, a);
        if (ByRow) {
          Hedra::ElementRow<Corners> row(element, i % Corners);
          functor(row);
          const Hedra::LocalColumn node = nodes(element, i % Corners);
          inserter.addBlock(&node, 1, columns, Corners, &row[0]);
        } else {
          Hedra::ElementMatrix<Corners> K(element);
          functor(K);
          inserter.addBlock(columns, Corners, columns, Corners, &K(0, 0));
        }
      });
  fill.close();
}

template <int Corners, class Functor>
void timeStrategies(const Run& run, const Hedra::ElementMesh<>& mesh, const Functor& functor) {
  using Hedra::Strategy;
  Hedra::FixedMatrix<> A(mesh.graph());
  std::vector<Timing> peers;
  mesh.fill(A, Hedra::byRow<Corners>(functor));
  Vector expected = signature(A);
  if (run.comm->getSize() == 1) {
    const auto stock = stockMatrix(mesh.graph());
    peers = {{"stock by row", run.seconds([&] { stockElementFill<Corners, true>(*stock, mesh, functor); })},
             {"stock by element", run.seconds([&] { stockElementFill<Corners, false>(*stock, mesh, functor); })}};
    expected = signature(*stock);
  }
  const auto time = [&](const char* variant, const Work& work) {
    const double seconds = run.seconds(work), entries = 1.0 * mesh.elements() * Corners * Corners;
    run.check("stock", signature(A), expected);
    run.report(variant, seconds, 8 * entriesIn(A) + entries * (1 + 4.0 / Corners), peers,
               {{"plan_bytes_per_entry", static_cast<double>(mesh.planBytes()) / entries}});
  };
  time("by row", [&] { mesh.fill(A, Hedra::byRow<Corners>(functor)); });
  for (const auto& [variant, strategy] : {std::pair{"by element", Strategy::Default},
                                          {"by element, gathered", Strategy::Gathered},
                                          {"by element, coloured", Strategy::Coloured},
                                          {"by element, atomic", Strategy::Atomic}}) {
    time(variant, [&, chosen = strategy] { mesh.fill(A, Hedra::byElement<Corners>(functor, chosen)); });
  }
  time("inserter by row", [&] { insertElements<Corners, true>(A, mesh, functor); });
  time("inserter by element", [&] { insertElements<Corners, false>(A, mesh, functor); });
}

// Stock Trilinos has no COO. Its best is to find each value's place once, and then to add with atomics.
Timing stockCoo(const Run& run, const Hedra::FixedMatrix<>& A, const Hedra::DeviceArray<GO>& rows,
                const Hedra::DeviceArray<GO>& columns, const Hedra::DeviceArray<double>& values) {
  const auto stock = stockMatrix(A.graph());
  const auto finder = A.graph().state().finder;
  const Hedra::DeviceArray<unsigned> places("places", rows.size());
  const Range all(0, rows.size());
  Kokkos::parallel_for(
      "find places", all,
      KOKKOS_LAMBDA(std::int64_t i) { places(i) = static_cast<unsigned>(finder.global(rows(i), columns(i))); });
  const double seconds = run.seconds([&] {
    const auto entries = stock->getLocalMatrixDevice().values;
    Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), entries, 0);
    Kokkos::parallel_for(
        "add values", all, KOKKOS_LAMBDA(std::int64_t i) { Kokkos::atomic_add(&entries(places(i)), values(i)); });
  });
  run.check("stock", signature(A), signature(*stock));
  return {"stock", seconds};
}

void timeCoo(const Run& run, const char* variant, const Hedra::DeviceArray<GO>& rows,
             const Hedra::DeviceArray<GO>& columns) {
  const auto map = gridMap(run);
  const Hedra::DeviceArray<double> values("values", rows.size());
  Kokkos::parallel_for(
      "values", Range(0, values.size()), KOKKOS_LAMBDA(std::int64_t i) { values(i) = uniform(i); });
  std::optional<Hedra::Coo<>> list;
  std::optional<Hedra::FixedMatrix<>> A;
  const auto build = [&] { A.emplace(list.emplace(map, rows, columns).graph()); };
  build();
  A.reset(), list.reset();
  const double setUp = run.once(build), seconds = run.seconds([&] { list->fill(*A, values); });
  std::vector<Timing> setUps, refills;
  if (run.comm->getSize() == 1) refills.push_back(stockCoo(run, *A, rows, columns, values));
  for (const auto& [theirSetUp, theirRefill] : petscCoo(run, *map, rows, columns, values, signature(*A))) {
    setUps.push_back(theirSetUp);
    refills.push_back(theirRefill);
  }
  run.report(variant, seconds, 12.0 * static_cast<double>(rows.size()) + 8 * entriesIn(*A), refills,
             {{"set_up_ms", 1e3 * setUp}});
  if (!setUps.empty()) run.report(text(variant, ", set-up"), setUp, 0, setUps);
}

}  // namespace

void rowFill(const Run& run) {
  Hedra::FixedMatrix<> A = matrixOf(run);
  const auto stock = stockMatrix(A.graph());
  const Entries entries = entriesOf(run);
  const double seconds = run.seconds([&] { A.fillRows("entries", entries); }),
               theirs = run.seconds([&] { stockFill(*stock, entries); });
  run.check("stock", signature(A), signature(*stock));
  run.report("", seconds, 8 * entriesIn(A), {{"stock", theirs}});
}

void elementFill(const Run& run) { timeStrategies<8>(run, cubeOf(run).mesh(run.comm), CheapElement()); }

void elementQuadrature(const Run& run) {
  const Cube cube = cubeOf(run);
  const Hedra::ElementMesh<> mesh = cube.mesh(run.comm);
  if (cube.corners == 8) return timeStrategies<8>(run, mesh, Laplace<8>{mesh.nodes(), cube.coordinates(mesh)});
  timeStrategies<4>(run, mesh, Laplace<4>{mesh.nodes(), cube.coordinates(mesh)});
}

void cooFill(const Run& run) {
  {
    const auto [rows, columns] = gridEntries(run);
    timeCoo(run, "rows", rows, columns);
  }
  if (run.problem != "27pt") return;
  const Hedra::DeviceArray<GO> nodes = cubeOf(run).connectivity(*run.comm), rows("rows", 8 * nodes.size()),
                               columns("columns", rows.size());
  Kokkos::parallel_for(
      "list", Range(0, rows.size()),
      KOKKOS_LAMBDA(std::int64_t k) { rows(k) = nodes(k / 8), columns(k) = nodes(k / 64 * 8 + k % 8); });
  timeCoo(run, "elements", rows, columns);
}

void setUp(const Run& run) {
  const Hedra::FixedMatrix<> A = matrixOf(run);
  const auto& graph = A.graph().state();
  Vector x = signature(A), y(x, Teuchos::Copy);
  const double seconds = run.seconds([&] {
    Hedra::Detail::GraphAnalysis<Hedra::DefaultNode>(graph.finder.offsets, graph.finder.columns, graph.rows(),
                                                     graph.entries(), graph.columns->owned());
  });
  run.report("graph analysis", seconds, 0, {{"20 applies", 20 * run.seconds([&] { A.apply(x, y); })}},
             {{"share_of_matrix_bytes",
               static_cast<double>(A.graph().analysisBytes()) / (12 * entriesIn(A) + 8 * rowsIn(A))}});
  if (run.problem != "27pt" && run.problem.rfind("tets", 0) != 0) return;

  const Cube cube = cubeOf(run);
  const auto nodes = cube.connectivity(*run.comm);
  const PeakMemory memory;
  std::optional<Hedra::ElementMesh<>> mesh;
  const double planning = run.once([&] {
    mesh.emplace(gridMap(run), std::vector<Hedra::ElementBlock<>>{{nodes, cube.corners}}).graph();
    mesh->state().slots(mesh->state().blocks[0], Hedra::Detail::CornerOrder::ByNode);
  });
  const auto entries = static_cast<double>(nodes.size()) * cube.corners;
  run.report("mesh, graph and plan", planning, 0, {},
             {{"peak_bytes_per_entry", memory.peak() / entries}, {"kept_bytes_per_entry", memory.now() / entries}});
  int colours = 0;
  const double colouring = run.once([&] { colours = mesh->colouring().colours(); });
  run.report("colouring", colouring, 0, {}, {{"colours", colours}});
}

void read(const Run& run) {
  std::string file = std::filesystem::temp_directory_path() / text("hedra-bench-", getpid(), ".mtx");
  Hedra::Detail::broadcast(*run.comm, 0, file);
  Hedra::writeMatrix(file, matrixOf(run));
  std::optional<Hedra::FixedMatrix<>> A;
  RCP<Tpetra::CrsMatrix<>> stock;
  const double seconds = run.once([&] { A.emplace(Hedra::readMatrix(file, run.comm)); });
  const double theirs =
      run.once([&] { stock = Tpetra::MatrixMarket::Reader<Tpetra::CrsMatrix<>>::readSparseFile(file, run.comm); });
  if (run.comm->getRank() == 0) std::filesystem::remove(file);
  run.check("stock", signature(*A), signature(*stock));
  run.report("", seconds, 0, {{"stock", theirs}}, {{"entries", stock->getGlobalNumEntries()}});
}

}  // namespace Bench
