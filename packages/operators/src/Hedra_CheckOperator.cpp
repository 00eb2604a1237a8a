#include "Hedra_CheckOperator.hpp"

#include <ostream>
#include <random>

#include "Hedra_FiniteDifferenceJacobian.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

template <class Scalar, class LO, class GO, class Node>
class Checker {
  using Vector = Tpetra::Vector<Scalar, LO, GO, Node>;
  using Map = Tpetra::Map<LO, GO, Node>;

 public:
  explicit Checker(const Tpetra::Operator<Scalar, LO, GO, Node>& A)
      : A_(A), random_(A.getDomainMap()->getComm()->getRank() + 1) {}

  Vector anyVector(const RCP<const Map>& map) {
    Vector x(map);
    const auto host = x.getLocalViewHost(Tpetra::Access::OverwriteAll);
    for (std::size_t i = 0; i < host.extent(0); ++i)
      host(i, 0) = std::uniform_real_distribution<Scalar>(-1, 1)(random_);
    return x;
  }

  static Vector times(const Tpetra::Operator<Scalar, LO, GO, Node>& A, const Vector& x,
                      Teuchos::ETransp mode = Teuchos::NO_TRANS) {
    Vector y(mode == Teuchos::NO_TRANS ? A.getRangeMap() : A.getDomainMap());
    y.putScalar(std::numeric_limits<Scalar>::quiet_NaN());
    A.apply(x, y, mode);
    return y;
  }

  static double relative(double error, double size) { return error == 0 ? 0 : error / size; }

  static double distance(Vector found, const Vector& expected) {
    const double size = std::max(found.norm2(), expected.norm2());
    found.update(-1, expected, 1);
    return relative(found.norm2(), size);
  }

  double linearity() {
    const Scalar a = 1.75, b = -0.625;
    Vector x = anyVector(A_.getDomainMap()), y = anyVector(A_.getDomainMap()), sum = times(A_, x);
    sum.update(b, times(A_, y), a);
    x.update(b, y, a);
    return distance(times(A_, x), sum);
  }

  double adjointness(Teuchos::ETransp mode) {
    const Vector x = anyVector(A_.getDomainMap()), y = anyVector(A_.getRangeMap()), Ax = times(A_, x);
    // A dot product of random vectors is about its bound over the root of their length.
    const double size = Ax.norm2() * y.norm2() / std::sqrt(static_cast<double>(y.getGlobalLength()));
    return relative(std::abs(y.dot(Ax) - x.dot(times(A_, y, mode))), size);
  }

  double diagonal(const Vector& stated, int probes) const {
    const Comm& comm = *stated.getMap()->getComm();
    const std::int64_t rows = stated.getGlobalLength(), mine = lengthOf(stated),
                       count = std::min<std::int64_t>(probes, rows);
    std::int64_t end = 0;
    Teuchos::scan(comm, Teuchos::REDUCE_SUM, mine, Teuchos::outArg(end));
    std::mt19937_64 sameOnAllRanks;  // NOLINT(cert-msc51-cpp)
    double worst = 0;
    for (std::int64_t p = 0; p < count; ++p) {
      const std::int64_t row = count == rows || p == 0 ? p
                               : p == 1                ? rows - 1
                                                       : static_cast<std::int64_t>(sameOnAllRanks() % rows);
      Vector unit(stated.getMap());
      if (row >= end - mine && row < end) unit.replaceLocalValue(static_cast<int>(row - (end - mine)), 1);
      const Vector column = times(A_, unit);
      const double claimed = stated.dot(unit), error = relative(std::abs(column.dot(unit) - claimed),
                                                                std::max<double>(column.normInf(), std::abs(claimed)));
      worst = error > worst || std::isnan(error) ? error : worst;
    }
    return worst;
  }

 private:
  const Tpetra::Operator<Scalar, LO, GO, Node>& A_;
  std::mt19937_64 random_;
};

}  // namespace
}  // namespace Detail

bool OperatorCheck::passed() const {
  return linearity <= tolerance && transpose.value_or(0) <= tolerance && diagonal.value_or(0) <= tolerance &&
         agreement.value_or(0) <= tolerance;
}

std::ostream& operator<<(std::ostream& out, const OperatorCheck& check) {
  for (const auto& [name, error] : {std::pair{"linear", std::optional(check.linearity)},
                                    {"symmetric", check.symmetry},
                                    {"transpose agrees", check.transpose},
                                    {"diagonal agrees", check.diagonal},
                                    {"reference agrees", check.agreement}}) {
    if (error)
      out << name << ": " << (*error <= check.tolerance ? "yes" : "NO") << " (relative error " << *error << ")\n";
  }
  return out;
}

template <class Scalar, class LO, class GO, class Node>
OperatorCheck checkOperator(const Tpetra::Operator<Scalar, LO, GO, Node>& A,
                            const typename OperatorRef<Scalar, LO, GO, Node>::tpetra_operator_type* reference,
                            int probes) {
  Detail::Checker<Scalar, LO, GO, Node> checker(A);
  OperatorCheck check;
  const bool halfTheDigits = dynamic_cast<const FiniteDifferenceJacobian<Scalar, LO, GO, Node>*>(&A) != nullptr;
  check.tolerance = std::pow(std::numeric_limits<Scalar>::epsilon(), halfTheDigits ? 1.0 / 3 : 2.0 / 3);
  check.linearity = checker.linearity();
  if (A.hasTransposeApply()) check.transpose = checker.adjointness(Teuchos::TRANS);
  if (reference != nullptr) {
    const auto x = checker.anyVector(A.getDomainMap());
    check.agreement = checker.distance(checker.times(A, x), checker.times(*reference, x));
  }
  if (!A.getDomainMap()->isSameAs(*A.getRangeMap())) return check;
  check.symmetry = checker.adjointness(Teuchos::NO_TRANS);
  Tpetra::Vector<Scalar, LO, GO, Node> stated(A.getRangeMap());
  if (OperatorRef<Scalar, LO, GO, Node>(A).copyDiagonalBlocks(stated))
    check.diagonal = checker.diagonal(stated, probes);
  return check;
}

#define HEDRA_INSTANCE(S, LO, GO, N)                                                                                 \
  template OperatorCheck checkOperator(const Tpetra::Operator<S, LO, GO, N>&, const Tpetra::Operator<S, LO, GO, N>*, \
                                       int);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
