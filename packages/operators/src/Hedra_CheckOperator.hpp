#pragma once
/// \file
/// Testing an operator that a user wrote.

#include <iosfwd>

#include "Hedra_Operator.hpp"

namespace Hedra {

/// How far an operator is from having each property: relative errors on fixed pseudo-random vectors, which are near
/// the machine's epsilon if it has it, and NaN if it does not overwrite its result. What does not apply is absent.
struct OperatorCheck {
  double linearity = 0;             ///< Of A (a x + b y) against a A x + b A y.
  std::optional<double> symmetry;   ///< Of y.A x against x.A y.
  std::optional<double> transpose;  ///< Of y.A x against x.A' y.
  std::optional<double> diagonal;   ///< Of the stated diagonal, in the worst of the rows that were probed.
  std::optional<double> agreement;  ///< Of A x against the reference's product.
  double tolerance = 0;             ///< What counts as rounding.

  /// Whether all but symmetry hold.
  bool passed() const;
  /// Whether symmetry holds too, as CG needs.
  bool symmetric() const { return symmetry && *symmetry <= tolerance; }
};

/// A line for each property.
std::ostream& operator<<(std::ostream& out, const OperatorCheck& check);

/// Collective; for debugging, as it allocates and uses the host. It compares with a reference, such as a matrix, if one
/// is given. It probes the diagonal with one apply for each of up to `probes` rows, the first and the last among them.
template <class Scalar, class LO, class GO, class Node>
OperatorCheck checkOperator(const Tpetra::Operator<Scalar, LO, GO, Node>& A,
                            const typename OperatorRef<Scalar, LO, GO, Node>::tpetra_operator_type* reference = nullptr,
                            int probes = 64);

}  // namespace Hedra
