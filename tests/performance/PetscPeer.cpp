// PETSc on the CPU, with its own copy of the matrix.
#include "Peers.hpp"
#include "Problems.hpp"

#if HEDRA_BENCH_PETSC
#include <petscksp.h>

#include <Teuchos_DefaultMpiComm.hpp>

namespace Bench {
namespace {

void require(PetscErrorCode status) {
  if (status != 0) throw Hedra::Error(text("PETSc returned status ", static_cast<int>(status), "."));
}

class Petsc {
 public:
  Petsc(const Map& rows, const Map& columns) : comm_(Teuchos::getRawMpiComm(*rows.getComm())) {
    struct Library {
      Library() { require(PetscInitializeNoArguments()); }
      ~Library() { PetscFinalize(); }
    };
    Hedra::Detail::untilFinalize<Library>();
    require(MatCreate(comm_, &A));
    require(MatSetSizes(A, Hedra::Detail::localSize(rows), Hedra::Detail::localSize(columns), PETSC_DETERMINE,
                        PETSC_DETERMINE));
    require(MatSetType(A, MATAIJ));
  }

  explicit Petsc(Hedra::FixedMatrix<>& from) : Petsc(*from.getRangeMap(), *from.getDomainMap()) {
    const Hedra::DeviceCsr<> csr = from.deviceCsr();
    const std::vector<PetscInt> offsets(csr.offsets, csr.offsets + csr.rows + 1);
    std::vector<PetscInt> columns(csr.entries);
    const auto columnMap = from.crsMatrix()->getColMap();
    for (std::size_t k = 0; k < csr.entries; ++k)
      columns[k] = static_cast<PetscInt>(columnMap->getGlobalElement(csr.columns[k]));
    require(MatSeqAIJSetPreallocationCSR(A, offsets.data(), columns.data(), csr.values));
    require(MatMPIAIJSetPreallocationCSR(A, offsets.data(), columns.data(), csr.values));
  }

  Petsc(const Petsc&) = delete;
  ~Petsc() {
    for (Vec& vector : vectors_) VecDestroy(&vector);
    MatDestroy(&A);
  }

  Vec wrap(const MultiVector& X, std::size_t j = 0) {
    require(VecCreateMPIWithArray(comm_, 1, static_cast<PetscInt>(X.getLocalLength()), PETSC_DETERMINE, readable(X, j),
                                  &vectors_.emplace_back()));
    return vectors_.back();
  }

  Mat A = nullptr;

 private:
  MPI_Comm comm_;
  std::vector<Vec> vectors_;
};

}  // namespace

std::vector<Timing> petscApply(const Run& run, Hedra::FixedMatrix<>& A, const MultiVector& X, const MultiVector& Y) {
  Petsc petsc(A);
  const MultiVector theirs(Y.getMap(), Y.getNumVectors());
  std::vector<std::pair<Vec, Vec>> columns;
  columns.reserve(X.getNumVectors());
  for (std::size_t j = 0; j < X.getNumVectors(); ++j) columns.emplace_back(petsc.wrap(X, j), petsc.wrap(theirs, j));
  const double seconds = run.seconds([&] {
    for (const auto& [x, y] : columns) require(MatMult(petsc.A, x, y));
  });
  run.check("PETSc", Y, theirs);
  return {{"PETSc", seconds}};
}

std::vector<Iteration> petscIteration(const Run& run, Hedra::FixedMatrix<>& A, const std::string& method) {
  Petsc petsc(A);
  Vector b(A.getRangeMap()), x(A.getDomainMap());
  b.putScalar(1);
  Vec right = petsc.wrap(b), solution = petsc.wrap(x);
  KSP solver = nullptr;
  PC jacobi = nullptr;
  require(KSPCreate(Teuchos::getRawMpiComm(*run.comm), &solver));
  require(KSPSetOperators(solver, petsc.A, petsc.A));
  require(KSPSetType(solver, method == "cg" ? KSPCG : method == "gmres" ? KSPGMRES : KSPBCGS));
  require(KSPGetPC(solver, &jacobi));
  require(PCSetType(jacobi, PCJACOBI));
  require(KSPSetNormType(solver, KSP_NORM_UNPRECONDITIONED));
  require(KSPSetTolerances(solver, 1e-300, 0, 1e300, iterationsTimed));
  const double seconds = run.seconds([&] { require(KSPSolve(solver, right, solution)); });
  PetscInt iterations = 0;
  require(KSPGetIterationNumber(solver, &iterations));
  require(KSPDestroy(&solver));
  const double size = b.norm2();
  A.apply(x, b, Teuchos::NO_TRANS, -1, 1);
  return {{{"PETSc", seconds / iterations}, b.norm2() / size}};
}

std::vector<std::pair<Timing, Timing>> petscCoo(const Run& run, const Map& map, const Hedra::DeviceArray<GO>& rows,
                                                const Hedra::DeviceArray<GO>& columns,
                                                const Hedra::DeviceArray<double>& values, const Vector& expected) {
  Petsc petsc(map, map);
  std::vector<PetscInt> i(rows.data(), rows.data() + rows.size()), j(columns.data(), columns.data() + columns.size());
  const double setUp = run.once(
      [&] { require(MatSetPreallocationCOO(petsc.A, static_cast<PetscCount>(i.size()), i.data(), j.data())); });
  const double refill = run.seconds([&] { require(MatSetValuesCOO(petsc.A, values.data(), INSERT_VALUES)); });
  Vector x(expected.getMap()), y(expected.getMap());
  fillWithNoise(x);
  require(MatMult(petsc.A, petsc.wrap(x), petsc.wrap(y)));
  run.check("PETSc", expected, y);
  return {{{"PETSc", setUp}, {"PETSc", refill}}};
}

}  // namespace Bench
#else
namespace Bench {

std::vector<Timing> petscApply(const Run&, Hedra::FixedMatrix<>&, const MultiVector&, const MultiVector&) { return {}; }
std::vector<Iteration> petscIteration(const Run&, Hedra::FixedMatrix<>&, const std::string&) { return {}; }
std::vector<std::pair<Timing, Timing>> petscCoo(const Run&, const Map&, const Hedra::DeviceArray<GO>&,
                                                const Hedra::DeviceArray<GO>&, const Hedra::DeviceArray<double>&,
                                                const Vector&) {
  return {};
}

}  // namespace Bench
#endif
