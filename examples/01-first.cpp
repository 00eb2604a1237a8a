// Solves -u'' = 1 with zero at both ends: describe the graph once, fill the matrix on the device, solve.
#include <Hedra_FixedMatrix.hpp>
#include <Hedra_Solver.hpp>
#include <Tpetra_Core.hpp>
#include <iostream>

int main(int argc, char** argv) {
  Tpetra::ScopeGuard trilinos(&argc, &argv);
  const int n = argc > 1 ? std::stoi(argv[1]) : 100;
  const auto map = Teuchos::rcp(new Tpetra::Map<>(n, 0, Tpetra::getDefaultComm()));

  std::vector<long> offsets{0}, columns;  // this rank's rows, with global columns
  for (long i = map->getMinGlobalIndex(); i <= map->getMaxGlobalIndex(); ++i) {
    for (long j = std::max(i - 1, 0L); j <= i + 1 && j < n; ++j) columns.push_back(j);
    offsets.push_back(columns.size());
  }
  Hedra::FixedMatrix<> A(Hedra::FixedGraph<>(map, offsets, columns));

  const auto laplacian = KOKKOS_LAMBDA(Hedra::Row<> row) {
    for (int k = 0; k < row.size(); ++k) row[k] = row.isDiagonal(k) ? 2 : -1;
  };
  A.fillRows("laplacian", laplacian);

  Teuchos::ParameterList deck;  // or the name of an XML or YAML file
  deck.set("Solver Type", "CG").set("Preconditioner Type", "Jacobi");
  Hedra::Solver<> solver(A, deck);

  Tpetra::Vector<> b(map), u(map);
  b.putScalar(1.0 / (n + 1) / (n + 1));
  const auto result = solver.solve(b, u);
  const double peak = u.normInf();
  if (map->getComm()->getRank() == 0) std::cout << result << "\nmax u = " << peak << '\n';
  return result.converged() ? 0 : 1;
}
