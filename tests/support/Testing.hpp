#pragma once
// Seeded inputs and plain host references. Every rank builds the same reference and checks the whole result.

#include <gtest/gtest.h>

#include <Hedra_TransferLog.hpp>
#include <Tpetra_Core.hpp>
#include <map>
#include <random>

#include "support/Meshes.hpp"

// nvcc takes no device lambda in the private member that TEST makes, so the body is a free function.
#define HEDRA_TEST(suite, name)        \
  void suite##name();                  \
  TEST(suite, name) { suite##name(); } \
  void suite##name()

namespace Support {

using Hedra::Detail::text;
using Values = std::vector<double>;
using Teuchos::ParameterList;

inline constexpr bool onGpu = Hedra::Detail::isGpu<Kokkos::DefaultExecutionSpace>;
inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

inline RCP<const Hedra::Comm> world() { return Tpetra::getDefaultComm(); }
inline int rank() { return world()->getRank(); }
inline int ranks() { return world()->getSize(); }

RCP<const Map> evenMap(GO size, const RCP<const Hedra::Comm>& comm = world());
// The indices 0, ..., size - 1, dealt to the ranks and ordered at random.
RCP<const Map> scatteredMap(GO size, unsigned seed);

Values randomValues(std::size_t count, unsigned seed);
// Filled on the host, from values by global index.
Vector vectorOf(const RCP<const Map>& map, const Values& values);
// All of a vector whose global indices start at 0.
Values gathered(const MultiVector& x, std::size_t column = 0);

struct Sparse {
  GO rows, columns;
  std::map<std::pair<GO, GO>, double> entries = {};

  static Sparse dense(const std::vector<Values>& rows);
  static Sparse tridiagonal(GO size);
  // Five points on a square, with convection along x if that is not zero.
  static Sparse diffusion(GO side, double convection = 0);
  // It has empty rows and, if asked, a full row and a full column.
  static Sparse random(GO rows, GO columns, unsigned seed, bool full = false);
  // Of any rank's rows, read through Tpetra on the host.
  static Sparse of(const Tpetra::CrsMatrix<>& A);

  Values times(const Values& x, bool transposed = false) const;
  double at(GO row, GO column) const;
  Values diagonal() const;

  // Built by Tpetra alone.
  RCP<Tpetra::CrsMatrix<>> stock(const RCP<const Map>& rowMap, const RCP<const Map>& domainMap = Teuchos::null) const;
  // A matrix of Hedra's own, on Tpetra's graph.
  Hedra::FixedMatrix<> fixed(const RCP<const Map>& rowMap = Teuchos::null) const;
};

testing::AssertionResult near(const Values& found, const Values& expected, double tolerance = 1e-12);
testing::AssertionResult near(const MultiVector& found, const Values& expected, double tolerance = 1e-12);
testing::AssertionResult near(const Sparse& found, const Sparse& expected, double tolerance = 1e-12);

// Whether an operator has a matrix's product, with alpha and beta, and overwrites a NaN if beta is zero.
testing::AssertionResult actsLike(const Tpetra::Operator<>& A, const Sparse& expected, double tolerance = 1e-12);
Values applied(const Tpetra::Operator<>& A, const Values& x);

// Whether the work throws a Hedra::Error whose message has all the words.
testing::AssertionResult refuses(const std::function<void()>& work, const std::vector<std::string>& words);

// Runs a round once, and then again with neither an allocation nor a copy.
void expectResident(const std::function<void()>& round, int repeats = 2);

// A file that all ranks see, removed with this object.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& name, const std::optional<std::string>& content = std::nullopt);
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile();

  const std::string& path() const { return path_; }
  std::string content() const;

 private:
  std::string path_;
};

// The folder of public matrices and decks; empty if there is none.
std::string dataFolder();

// A second execution-space instance: a stream of its own on CUDA, and the default one elsewhere.
class OtherInstance {
 public:
  OtherInstance();
  OtherInstance(const OtherInstance&) = delete;
  ~OtherInstance();  // NOLINT(performance-trivially-destructible): on CUDA it destroys the stream
  Kokkos::DefaultExecutionSpace exec;
};

}  // namespace Support
