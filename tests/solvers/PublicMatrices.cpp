// Matrices of the SuiteSparse collection and decks of other codes, from the folder HEDRA_TEST_DATA.
#include <Hedra_MatrixMarket.hpp>

#include "support/Solving.hpp"

namespace Support {

class SolversPublic : public testing::Test {
 protected:
  void SetUp() override {
    if (dataFolder().empty()) GTEST_SKIP() << "HEDRA_TEST_DATA is not set";
  }
  static Hedra::FixedMatrix<> matrix(const std::string& name) {
    return Hedra::readMatrix(text(dataFolder(), "/matrices/", name, ".mtx"), world());
  }
  static Values ones(const Hedra::FixedMatrix<>& A) { return Values(A.getDomainMap()->getGlobalNumElements(), 1); }

  // A times ones, with other last bits for each seed.
  static Values roughTimesOnes(const Hedra::FixedMatrix<>& A, unsigned seed) {
    Values b = applied(A, ones(A));
    const Values noise = randomValues(b.size(), seed);
    for (std::size_t i = 0; i < b.size(); ++i) b[i] *= 1 + 4e-16 * noise[i];
    return b;
  }

  // Checks that the verdict is the truth.
  static Solved judged(const Hedra::FixedMatrix<>& A, const Hedra::Deck& settings, const Values& b) {
    Solved solved = solve(A, settings, b);
    const double tolerance = settings.effectiveSettings(*world()).get<double>("Convergence Tolerance");
    EXPECT_TRUE(!solved.converged() || trueResidual(Sparse::of(*A.crsMatrix()), b, solved.x) <= 1.05 * tolerance)
        << solved;
    return solved;
  }
};

TEST_F(SolversPublic, TheThreeDecks) {
  const std::string decks = dataFolder() + "/decks/";
  for (const char* name : {"bcsstk13", "ani4", "pts5ldd03"}) {
    const Hedra::FixedMatrix<> A = matrix(name);
    const Solved solved = judged(A, decks + "stratimikos_cg.xml", applied(A, ones(A)));
    EXPECT_TRUE(solved.converged() && solved.method == "HEDRA CG" && solved.relativeResidual <= 1e-10)
        << name << ": " << solved;
  }
  const Hedra::FixedMatrix<> A = matrix("pts5ldd03");
  const Hedra::Deck albany(decks + "albany_steadyheat2d_excerpt.yaml",
                           "Piro/NOX/Direction/Newton/Stratimikos Linear Solver/Stratimikos");
  const Hedra::Deck lifev(decks + "lifev_belos.xml", "Solver: Operator List/Trilinos: Belos List");
  for (const auto& [settings, restart, tolerance, preconditioner] :
       {std::tuple{albany, 50, 1e-5, "ILUT"}, {lifev, 100, 1e-10, "None"}}) {
    const ParameterList effective = settings.effectiveSettings(*world());
    EXPECT_EQ(effective.get<int>("Num Blocks"), restart);
    EXPECT_DOUBLE_EQ(effective.get<double>("Convergence Tolerance"), tolerance);
    EXPECT_EQ(effective.get<std::string>("Preconditioner Type"), preconditioner);
    const Solved solved = judged(A, settings, ones(A));
    EXPECT_TRUE(solved.converged() && solved.method == "HEDRA GMRES");
  }
  EXPECT_NE(Hedra::Solver<>(A, albany).warnings().back().find("fact: level-of-fill"), std::string::npos);
}

TEST_F(SolversPublic, S5S7SidesAndManyRestarts) {
  const Hedra::FixedMatrix<> A = matrix("pts5ldd03");
  const Values b = applied(A, ones(A));
  for (const char* method : {"CG", "Pipelined CG", "GMRES", "Richardson"}) {
    for (const char* side : {"Left", "Right"})
      EXPECT_TRUE(judged(A, deck(method, "Jacobi", 1e-8).set("Preconditioner Side", side), b).converged()) << method;
  }
  for (const bool stock : {false, true}) {
    const Solved solved = judged(
        A,
        deck("GMRES", "None", 1e-8).set("Num Blocks", 2).set("Maximum Iterations", 1000).set("Use Stock Method", stock),
        b);
    EXPECT_TRUE(solved.converged() && std::abs(solved.iterations - 226) <= 3) << solved;
  }
}

TEST_F(SolversPublic, S9HardSystemsGetAnHonestVerdict) {
  if (ranks() > 2) GTEST_SKIP() << "it takes many iterations";
  const Hedra::FixedMatrix<> indefinite = matrix("jagmesh7"), singular = matrix("zenios"), stiff = matrix("bcsstk13");
  for (const std::string& method : symmetricMethods) {
    EXPECT_EQ(judged(indefinite, deck(method), ones(indefinite)).status, Hedra::Status::IndefiniteOperator);
    const Solved strict = judged(stiff, deck(method, "Jacobi", 1e-12), ones(stiff));
    EXPECT_TRUE(strict.converged() == (strict.relativeResidual <= 1e-12) && strict.relativeResidual < 1e-8)
        << method << ": " << strict;
  }
  const Solved stuck = judged(singular, deck("GMRES"), ones(singular));
  EXPECT_TRUE(stuck.status == Hedra::Status::Stagnation || stuck.status == Hedra::Status::Breakdown) << stuck;
  EXPECT_TRUE(std::all_of(stuck.x.begin(), stuck.x.end(), [](double value) { return std::isfinite(value); }));
}

// The textbook's BiCGStab diverges on west0067, and on olm1000 for every other change in the last bit of b.
TEST_F(SolversPublic, BiCgStabKeepsTheDigitsOfItsCoefficients) {
  if (ranks() > 1) GTEST_SKIP() << "it takes many iterations";
  for (const auto& [name, preconditioner] : {std::pair{"west0067", "None"}, {"olm1000", "Jacobi"}}) {
    const Hedra::FixedMatrix<> A = matrix(name);
    for (unsigned seed = 0; seed < 4; ++seed) {
      const Values b = roughTimesOnes(A, seed);
      const Solved solved = judged(A, deck("BiCGStab", preconditioner, 1e-8).set("Maximum Iterations", 10000), b);
      EXPECT_TRUE(solved.converged()) << name << ", seed " << seed << ": " << solved;
    }
  }
}

// On the hard ones, the last bits of b move BiCGStab's count by a factor of two, and can keep either twin from
// converging. So it is compared over a sample, in which it may converge once less on olm1000.
TEST_F(SolversPublic, ResidentMethodsConvergeWhereTheirTwinsDo) {
  if (ranks() > 1 || onGpu) GTEST_SKIP() << "the stock methods take long";
  for (const std::string name : {"bcsstk13", "west0067", "zenios", "jagmesh7", "full_symmetric", "olm1000", "pts5ldd03",
                                 "plskz362", "Ragusa16", "bfwa62", "ani4", "bcsstk01"}) {
    const Hedra::FixedMatrix<> A = matrix(name);
    const Values diagonal = Sparse::of(*A.crsMatrix()).diagonal();
    const std::string preconditioner = std::count(diagonal.begin(), diagonal.end(), 0.0) == 0 ? "Jacobi" : "None";
    for (const std::string method : {"CG", "Pipelined CG", "GMRES", "BiCGStab", "Richardson"}) {
      // The stock pipelined CG does not notice an indefinite matrix, and the resident one must.
      if (method == "Pipelined CG" && name == "jagmesh7") continue;
      const bool chaotic = method == "BiCGStab";
      int ours = 0, theirs = 0, oursConverged = 0, theirsConverged = 0;
      for (unsigned seed = 0; seed < (chaotic ? 10U : 1U) && (seed < 2 || theirsConverged > 0); ++seed) {
        const Values b = roughTimesOnes(A, seed);
        ParameterList settings = deck(method, preconditioner, 1e-8).set("Maximum Iterations", chaotic ? 5000 : 3000);
        const Solved twin = judged(A, ParameterList(settings).set("Use Stock Method", true), b);
        const Solved resident = judged(A,
                                       settings.set("Maximum Iterations", twin.converged() ? 10000
                                                                          : chaotic        ? 5000
                                                                                           : 300),
                                       b);
        EXPECT_TRUE(resident.converged() || !twin.converged() || (chaotic && name == "olm1000"))
            << method << " on " << name << ": " << resident;
        oursConverged += resident.converged() ? 1 : 0, theirsConverged += twin.converged() ? 1 : 0;
        if (twin.converged() && resident.converged()) ours += resident.iterations, theirs += twin.iterations;
      }
      EXPECT_GE(oursConverged, theirsConverged - (theirsConverged > 1 ? 1 : 0)) << method << " on " << name;
      EXPECT_LE(ours, (chaotic ? 1.25 : 1.1) * theirs) << method << " on " << name;
    }
  }
}

}  // namespace Support
