#include "Problems.hpp"

namespace Bench {
namespace {

struct Lattice {
  int n, points, hubs;

  template <class Visit>
  KOKKOS_FUNCTION void columns(GO row, const Visit& visit) const {
    const GO i = row % n, j = row / n % n, k = row / n / n;
    for (int e = 0; e < 27; ++e) {
      const int a = e % 3 - 1, b = e / 3 % 3 - 1, c = e / 9 - 1;
      const bool inside = i + a >= 0 && i + a < n && j + b >= 0 && j + b < n && k + c >= 0 && k + c < n;
      if (inside && (points == 27 || a * a + b * b + c * c <= 1)) visit(row, row + a + n * (b + GO{n} * c));
    }
    if (row % 16 >= hubs) return;
    const GO hub = GO{n} * n * n / hubs * (row % 16);
    visit(row, hub);
    visit(hub, row);
  }
};

bool isFile(const Run& run) { return run.problem.find('.') != std::string::npos; }

}  // namespace

RCP<const Map> gridMap(const Run& run) { return Teuchos::rcp(new Map(GO{run.n} * run.n * run.n, 0, run.comm)); }

std::pair<Hedra::DeviceArray<GO>, Hedra::DeviceArray<GO>> gridEntries(const Run& run) {
  const auto map = gridMap(run);
  const GO first = map->getMinGlobalIndex();
  const Range all(0, Hedra::Detail::localSize(*map));
  const Lattice lattice{run.n, run.problem == "27pt" ? 27 : 7, run.problem == "long-rows" ? 8 : 0};
  const Hedra::DeviceArray<std::size_t> offsets("offsets", all.end() + 1);
  Kokkos::parallel_for(
      "count", all, KOKKOS_LAMBDA(int r) { lattice.columns(first + r, [&](GO, GO) { ++offsets(r); }); });
  const Hedra::DeviceArray<GO> rows("rows", Hedra::Detail::countsToOffsets<Hedra::DefaultNode>(offsets)),
      columns("columns", rows.size());
  Kokkos::parallel_for(
      "list", all, KOKKOS_LAMBDA(int r) {
        std::size_t k = offsets(r);
        lattice.columns(first + r, [&](GO row, GO column) { rows(k) = row, columns(k++) = column; });
      });
  return {rows, columns};
}

Cube cubeOf(const Run& run) {
  if (run.problem == "tets") return {run.n, 4, Cube::Numbering::Local};
  return run.problem == "tets-random" ? Cube{run.n, 4, Cube::Numbering::Random} : Cube{run.n, 8};
}

Hedra::FixedGraph<> graphOf(const Run& run) {
  if (isFile(run)) return matrixOf(run).graph();
  if (run.problem == "elasticity") return cubeOf(run).mesh(run.comm, 3).graph();
  if (run.problem.rfind("tets", 0) == 0) return cubeOf(run).mesh(run.comm).graph();
  const auto [rows, columns] = gridEntries(run);
  return Hedra::Coo<>(gridMap(run), rows, columns).graph();
}

Entries entriesOf(const Run& run) {
  return {run.problem == "7pt" ? 6 : run.problem == "27pt" ? 26 : 0, run.comm->getSize() > 1};
}

Hedra::FixedMatrix<> matrixOf(const Run& run) {
  if (isFile(run)) return Hedra::readMatrix(run.problem, run.comm);
  // Cases follow each other on one problem, and building it takes longer than timing them.
  struct Latest {
    std::string name;
    std::optional<Hedra::FixedMatrix<>> A;
  };
  Latest& latest = *Hedra::Detail::untilFinalize<Latest>();
  if (std::exchange(latest.name, text(run.problem, run.n)) != text(run.problem, run.n)) {
    latest.A.reset();
    latest.A.emplace(graphOf(run));
  }
  latest.A->fillRows("entries", entriesOf(run));
  return *latest.A;
}

double entriesIn(const Hedra::FixedMatrix<>& A) { return static_cast<double>(A.graph().state().entries()); }
double rowsIn(const Hedra::FixedMatrix<>& A) { return A.graph().state().rows(); }

RCP<Tpetra::CrsMatrix<>> stockMatrix(const Hedra::FixedGraph<>& graph) {
  return Teuchos::rcp_const_cast<Tpetra::CrsMatrix<>>(Hedra::FixedMatrix<>(graph).crsMatrix());
}

void stockFill(Tpetra::CrsMatrix<>& A, Entries entries) {
  A.resumeFill();
  {
    const auto local = A.getLocalMatrixDevice();
    const auto rows = A.getRowMap()->getLocalMap(), columns = A.getColMap()->getLocalMap();
    Kokkos::parallel_for(
        "stock rows", Range(0, local.numRows()), KOKKOS_LAMBDA(int r) {
          auto row = local.row(r);
          if (entries.global) {
            for (int k = 0; k < row.length; ++k)
              row.value(k) = entries(rows.getGlobalElement(r), columns.getGlobalElement(row.colidx(k)), row.length);
          } else {
            for (int k = 0; k < row.length; ++k) row.value(k) = entries(r, row.colidx(k), row.length);
          }
        });
  }
  A.fillComplete(A.getCrsGraph()->getDomainMap(), A.getCrsGraph()->getRangeMap());
}

}  // namespace Bench
