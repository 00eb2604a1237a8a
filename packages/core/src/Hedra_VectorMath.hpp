#pragma once
/// \file
/// Dot products, norms and updates of Tpetra vectors with device scalars. They run on the default execution-space
/// instance. On one rank none of them waits for the device; on several, a reduction waits once for MPI's sake.

#include <Tpetra_Vector.hpp>

#include "Hedra_DeviceScalar.hpp"

namespace Hedra {

/// Collective. The dot product of two vectors on the same map.
template <class Scalar, class LO, class GO, class Node>
DeviceScalar<Scalar, Node> dot(const Tpetra::Vector<Scalar, LO, GO, Node>& x,
                               const Tpetra::Vector<Scalar, LO, GO, Node>& y);

/// Collective. The Euclidean norm, without overflow or underflow on the way.
template <class Scalar, class LO, class GO, class Node>
DeviceScalar<Scalar, Node> norm2(const Tpetra::Vector<Scalar, LO, GO, Node>& x);

/// Local. y = alpha x + beta y for each column, with plain numbers or device scalars. A beta of zero overwrites y.
template <class Scalar, class LO, class GO, class Node>
void update(Tpetra::MultiVector<Scalar, LO, GO, Node>& y, const std::common_type_t<DeviceScalar<Scalar, Node>>& alpha,
            const Tpetra::MultiVector<Scalar, LO, GO, Node>& x,
            const std::common_type_t<DeviceScalar<Scalar, Node>>& beta);

}  // namespace Hedra
