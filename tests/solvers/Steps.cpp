// CG's iterates against the textbook's. On one GPU, a small matrix takes many steps in one kernel.
#include <numeric>

#include "support/Solving.hpp"

namespace Support {

// The Laplacian of a graph with random weights and a shifted diagonal. Row i is tied to the rows ties(i).
Sparse laplacianOf(GO size, double shift, const std::function<std::vector<GO>(GO)>& ties) {
  Sparse A{size, size};
  for (GO i = 0; i < size; ++i) {
    A.entries[{i, i}] += shift;
    for (const GO j : ties(i)) {
      const double weight = 0.5 + uniform(i * size + j);
      for (const auto& [a, b] : {std::pair{i, j % size}, {j % size, i}}) {
        A.entries[{a, a}] += weight;
        A.entries[{a, b}] -= weight;
      }
    }
  }
  return A;
}

// The iterates from x = 0, with Jacobi.
std::vector<Values> textbookCg(const Sparse& A, const Values& b, int steps) {
  const auto dot = [](const Values& u, const Values& v) {
    return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
  };
  const Values diagonal = A.diagonal();
  Values x(b.size()), r = b, p = x, z = x;
  std::vector<Values> iterates{x};
  for (double rz = 1; static_cast<int>(iterates.size()) <= steps; iterates.push_back(x)) {
    for (std::size_t i = 0; i < b.size(); ++i) z[i] = r[i] / diagonal[i];
    const double before = std::exchange(rz, dot(r, z));
    for (std::size_t i = 0; i < b.size(); ++i) p[i] = z[i] + rz / before * p[i];
    const Values q = A.times(p);
    const double alpha = rz / dot(p, q);
    for (std::size_t i = 0; i < b.size(); ++i) x[i] += alpha * p[i], r[i] -= alpha * q[i];
  }
  return iterates;
}

// The right-hand side is A times noise, so that every iterate has a smaller residual than the guess.
void expectTextbookSteps(const Sparse& entries, const std::vector<int>& counts) {
  const Hedra::FixedMatrix<> A = entries.fixed();
  const Values b = entries.times(randomValues(entries.rows, 1));
  const std::vector<Values> iterates = textbookCg(entries, b, counts.back());
  for (const int steps : counts) {
    const Solved solved = solve(A, deck("CG", "Jacobi", 0).set("Maximum Iterations", steps), b);
    EXPECT_EQ(solved.status, Hedra::Status::IterationLimit);
    EXPECT_TRUE(near(solved.x, iterates[steps], 1e-8)) << entries.rows << " rows, " << steps << " steps";
    ASSERT_EQ(solved.history.size(), steps + 1U);
    for (int k = 0; k <= steps; k += 1 + steps / 4)
      EXPECT_NEAR(solved.history[k].residual / trueResidual(entries, b, iterates[k]), 1, 1e-6) << k << " of " << steps;
  }
}

HEDRA_TEST(SolversSteps, CgStopsAfterAnyNumberOfStepsWithTheTextbooksIterate) {
  expectTextbookSteps(laplacianOf(5000, 1e-6, [](GO i) { return std::vector{i + 1}; }),
                      {1, 2, 3, 63, 64, 65, 128, 131});
}

HEDRA_TEST(SolversSteps, CgTakesTheTextbooksStepsOnEveryKindOfTile) {
  std::mt19937 random(7);
  const auto some = [&](GO from, GO reach, int count) {
    std::vector<GO> rows(count);
    for (GO& row : rows) row = from + 1 + static_cast<GO>(random() % reach);
    return rows;
  };
  const std::vector<int> counts{1, 4, 5};
  expectTextbookSteps(laplacianOf(3001, 0.1, [&](GO i) { return some(i, 50, 4); }), counts);
  expectTextbookSteps(laplacianOf(70001, 0.1, [&](GO i) { return some(i, 70000, 1); }), counts);
  expectTextbookSteps(laplacianOf(401, 0.1, [&](GO i) { return some(i, 400, 60); }), counts);
  expectTextbookSteps(laplacianOf(2001, 0.1, [&](GO i) { return some(i, 2000, i % 200 == 0 ? 150 : 1); }), counts);
  expectTextbookSteps(laplacianOf(4001, 0.1, [&](GO i) { return some(i, 4000, i == 9 ? 9000 : 1); }), counts);
}

}  // namespace Support
