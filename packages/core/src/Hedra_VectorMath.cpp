#include "Hedra_VectorMath.hpp"

#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_VectorKernels.hpp"
#include "detail/Hedra_Vectors.hpp"

namespace Hedra {

template <class Scalar, class LO, class GO, class Node>
DeviceScalar<Scalar, Node> dot(const Tpetra::Vector<Scalar, LO, GO, Node>& x,
                               const Tpetra::Vector<Scalar, LO, GO, Node>& y) {
  using namespace Detail;
  return setUp("Hedra::dot", *x.getMap()->getComm(), [&] {
    requireMap(*y.getMap(), *x.getMap(), "In dot(x, y), y", "the map of x");
    auto [result, place] = ScalarAccess<Scalar, Node>::result();
    VectorKernels<Scalar, Node>::dot(reductionComm(*x.getMap()), lengthOf(x), readable(x), readable(y), place);
    return result;
  });
}

template <class Scalar, class LO, class GO, class Node>
DeviceScalar<Scalar, Node> norm2(const Tpetra::Vector<Scalar, LO, GO, Node>& x) {
  using namespace Detail;
  auto [result, place] = ScalarAccess<Scalar, Node>::result();
  VectorKernels<Scalar, Node>::norm(reductionComm(*x.getMap()), lengthOf(x), readable(x), place);
  return result;
}

template <class Scalar, class LO, class GO, class Node>
void update(Tpetra::MultiVector<Scalar, LO, GO, Node>& y, const std::common_type_t<DeviceScalar<Scalar, Node>>& alpha,
            const Tpetra::MultiVector<Scalar, LO, GO, Node>& x,
            const std::common_type_t<DeviceScalar<Scalar, Node>>& beta) {
  using namespace Detail;
  requireMap(*x.getMap(), *y.getMap(), "In update(y, alpha, x, beta), x", "the map of y");
  if (x.getNumVectors() != y.getNumVectors()) {
    throw Error(text("update(y, alpha, x, beta) needs as many columns in x as in y, but x has ", x.getNumVectors(),
                     " and y has ", y.getNumVectors(), "."));
  }
  bool same = true;
  for (std::size_t j = 0; same && j < y.getNumVectors(); ++j) same = readable(x, j) == readable(y, j);
  if (!same && overlap(x, y))
    return update(y, alpha, Tpetra::MultiVector<Scalar, LO, GO, Node>(x, Teuchos::Copy), beta);
  for (std::size_t j = 0; j < y.getNumVectors(); ++j) {
    VectorKernels<Scalar, Node>::update({}, lengthOf(y), writable(y, j), alpha.reader(), nullptr, readable(x, j),
                                        beta.reader());
  }
}

#define HEDRA_INSTANCE(S, LO, GO, N)                                                                         \
  template DeviceScalar<S, N> dot(const Tpetra::Vector<S, LO, GO, N>&, const Tpetra::Vector<S, LO, GO, N>&); \
  template DeviceScalar<S, N> norm2(const Tpetra::Vector<S, LO, GO, N>&);                                    \
  template void update(Tpetra::MultiVector<S, LO, GO, N>&, const DeviceScalar<S, N>&,                        \
                       const Tpetra::MultiVector<S, LO, GO, N>&, const DeviceScalar<S, N>&);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
