// A plain Tpetra and Belos program that takes up Hedra a part at a time. It solves (shift - laplacian) x = 1 on a
// square for several shifts, and after each change it checks that the answers are the same.
//
//   hedra-example-08-from-tpetra [points along an edge]

#include <BelosSolverFactory_Tpetra.hpp>
#include <Hedra_Belos.hpp>
#include <Hedra_FixedMatrix.hpp>
#include <Tpetra_CrsMatrix.hpp>

#include "Example.hpp"

using namespace Example;
using Matrix = Tpetra::CrsMatrix<>;
using MultiVector = Tpetra::MultiVector<>;
using Operator = Tpetra::Operator<>;

// The program as it was: these three functions know nothing of Hedra.

RCP<Matrix> makeMatrix(int n) {
  const auto map = Teuchos::rcp(new Map(GO{n} * n, 0, Tpetra::getDefaultComm()));
  const auto graph = Teuchos::rcp(new Tpetra::CrsGraph<>(map, 5));
  for (GO i = map->getMinGlobalIndex(); i <= map->getMaxGlobalIndex(); ++i) {
    std::vector<GO> columns{i};
    for (const GO stride : {1, n}) {
      if (i / stride % n > 0) columns.push_back(i - stride);
      if (i / stride % n < n - 1) columns.push_back(i + stride);
    }
    graph->insertGlobalIndices(i, static_cast<int>(columns.size()), columns.data());
  }
  graph->fillComplete();
  const auto A = Teuchos::rcp(new Matrix(graph));
  A->fillComplete();
  return A;
}

void fillOnHost(Matrix& A, double shift) {
  A.resumeFill();
  A.setAllToScalar(-1);
  const double diagonal = 4 + shift;
  const auto map = A.getRowMap();
  for (GO i = map->getMinGlobalIndex(); i <= map->getMaxGlobalIndex(); ++i) A.replaceGlobalValues(i, 1, &diagonal, &i);
  A.fillComplete();
}

struct Sweep {
  std::vector<Vector> solutions;
  int iterations = 0;
  bool converged = true;
};

Sweep solveAll(const RCP<const Operator>& A, const std::function<void(double)>& fill, const std::string& method) {
  const auto x = Teuchos::rcp(new Vector(A->getDomainMap())), b = Teuchos::rcp(new Vector(A->getRangeMap()));
  b->putScalar(1);
  const auto problem = Teuchos::rcp(new Belos::LinearProblem<double, MultiVector, Operator>(A, x, b));
  const auto parameters = Teuchos::parameterList();
  parameters->set("Convergence Tolerance", 1e-10).set("Maximum Iterations", 5000);
  const auto solver = Belos::SolverFactory<double, MultiVector, Operator>().create(method, parameters);

  Sweep sweep;
  for (const double shift : {1.0, 0.1, 0.01}) {
    fill(shift);
    x->putScalar(0);
    problem->setProblem();
    solver->setProblem(problem);
    sweep.converged = solver->solve() == Belos::Converged && sweep.converged;
    sweep.iterations += solver->getNumIters();
    sweep.solutions.emplace_back(*x, Teuchos::Copy);
  }
  return sweep;
}

// What takes the place of fillOnHost(). It writes into the same CrsMatrix.
void fillOnDevice(Hedra::FixedMatrix<>& A, double shift) {
  const auto shifted = KOKKOS_LAMBDA(Hedra::Row<> row) {
    for (int k = 0; k < row.size(); ++k) row[k] = row.isDiagonal(k) ? 4 + shift : -1;
  };
  A.fillRows("shifted laplacian", shifted);
}

int main(int argc, char** argv) {
  Tpetra::ScopeGuard trilinos(&argc, &argv);
  const RCP<Matrix> crs = makeMatrix(sizeArgument(argc, argv, 100));
  const auto onHost = [&](double shift) { fillOnHost(*crs, shift); };
  const Sweep original = solveAll(crs, onHost, "CG");

  bool passed = true;
  const auto compare = [&](const char* change, const Sweep& sweep) {
    double worst = 0;
    for (std::size_t i = 0; i < sweep.solutions.size(); ++i)
      worst = std::max(worst, difference(sweep.solutions[i], original.solutions[i]));
    print("%-26s  %10d  %10.1e\n", change, sweep.iterations, worst);
    passed = passed && sweep.converged && worst < 1e-8;
  };
  print("%-26s  iterations  difference\n", "program");
  compare("Tpetra and Belos", original);

  // 1. Adopt the matrix, without copying it. The old fill still works, and Belos gets Hedra's apply.
  const auto A = Teuchos::rcp(new Hedra::FixedMatrix<>(crs));
  compare("1. adopt the CrsMatrix", solveAll(A, onHost, "CG"));

  // 2. Refill in place. Code that still holds the CrsMatrix, as Belos does here, sees the new values.
  const auto onDevice = [&](double shift) { fillOnDevice(*A, shift); };
  compare("2. refill on the device", solveAll(crs, onDevice, "CG"));

  // 3. Ask Belos's factory for the resident method.
  Hedra::registerWithBelos();
  compare("3. solve with HEDRA CG", solveAll(A, onDevice, "HEDRA CG"));

  return verdict(passed, "every version gives the same answers");
}
