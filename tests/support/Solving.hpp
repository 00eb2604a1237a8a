#pragma once
// Short ways to make a solver and to judge its answer independently.

#include <Hedra_Shell.hpp>
#include <Hedra_Solver.hpp>

#include "support/Testing.hpp"

namespace Support {

inline const std::vector<std::string> symmetricMethods{"CG", "Pipelined CG"},
    generalMethods{"GMRES", "Flexible GMRES", "BiCGStab"};
inline const std::vector<std::string> krylovMethods{"CG", "Pipelined CG", "GMRES", "Flexible GMRES", "BiCGStab"};

inline ParameterList deck(const std::string& method, const std::string& preconditioner = "None",
                          double tolerance = 1e-10) {
  return ParameterList()
      .set("Solver Type", method)
      .set("Preconditioner Type", preconditioner)
      .set("Convergence Tolerance", tolerance);
}

struct Solved : Hedra::Result {
  Values x;
};

inline Solved solve(Hedra::Solver<>& solver, const RCP<const Map>& map, const Values& b, const Values& guess = {}) {
  Vector x = vectorOf(map, guess.empty() ? Values(b.size()) : guess);
  Hedra::Result result = solver.solve(vectorOf(map, b), x);
  return {std::move(result), gathered(x)};
}

inline Solved solve(const Hedra::OperatorRef<>& A, const Hedra::Deck& settings, const Values& b,
                    const Values& guess = {}) {
  Hedra::Solver<> solver(A, settings);
  return solve(solver, A->getDomainMap(), b, guess);
}

inline double trueResidual(const Sparse& A, const Values& b, const Values& x) {
  const Values product = A.times(x);
  double residual = 0, size = 0;
  for (std::size_t i = 0; i < b.size(); ++i)
    residual = std::hypot(residual, b[i] - product[i]), size = std::hypot(size, b[i]);
  return residual / size;
}

// A matrix that Hedra can only apply, with its diagonal.
inline Hedra::Shell<> shellOf(const Sparse& entries, const RCP<const Map>& map) {
  Hedra::Shell<> shell(map, [A = entries.fixed(map)](const Vector& x, Vector& y) { A.apply(x, y); });
  shell.setDiagonal(vectorOf(map, entries.diagonal()));
  return shell;
}

}  // namespace Support
