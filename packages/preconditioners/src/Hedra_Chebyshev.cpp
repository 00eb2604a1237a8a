#include "Hedra_Chebyshev.hpp"

#include "Hedra_VectorMath.hpp"
#include "detail/Hedra_Diagonal.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_RelaxationKeys.hpp"
#include "detail/Hedra_Smoother.hpp"

namespace Hedra {
namespace Detail {
namespace {

// Power iteration on d A. It starts from a hash of the global indices, so the number of ranks does not matter.
template <class Scalar, class LO, class GO, class Node>
Scalar estimateLargest(const OperatorRef<Scalar, LO, GO, Node>& A, Smoother<Scalar, LO, GO, Node>& smoother,
                       int iterations) {
  const auto map = A->getDomainMap();
  auto &x = smoother.iterates[0].on(map), &y = smoother.iterates[1].on(map);
  const auto indices = map->getLocalMap();
  Scalar* start = overwritable(x);
  forEach<Node>(
      "Hedra::start of power iteration", {}, lengthOf(x), KOKKOS_LAMBDA(int i) {
        const std::uint64_t hash = scrambled(indices.getGlobalElement(i));
        start[i] = static_cast<Scalar>(hash >> 40U) / (1U << 23U) - 1;
      });
  DeviceScalar<Scalar, Node> growth = norm2(x);
  for (int k = 0; k < iterations; ++k) {
    A.sweep(x, ApplyPass<Scalar>{{}, overwritable(y)});
    VectorKernels<Scalar, Node>::update({}, lengthOf(x), writable(x), (Scalar{1} / growth).reader(),
                                        readable(smoother.inverse.on(map)), readable(y), {});
    growth = norm2(x);
  }
  return growth.value();
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
struct Chebyshev<Scalar, LO, GO, Node>::State {
  void chooseSteps() {
    // As in Ifpack2, a largest eigenvalue of one says that the diagonal alone inverts the operator.
    if (std::abs(largest - 1) < 1e-6) return smoother.steps.assign(1, {0, 1});
    const Scalar low = largest / ratio, high = boost * largest;
    const Scalar centre = (high + low) / 2, radius = (high - low) / 2;
    Scalar rho = radius / centre;
    smoother.steps.assign(1, {0, 1 / centre});
    for (int k = 1; k < degree; ++k) {
      const Scalar next = 1 / (2 * centre / radius - rho);
      smoother.steps.push_back({next * rho, 2 * next / radius});
      rho = next;
    }
  }

  Detail::Smoother<Scalar, LO, GO, Node> smoother;
  Detail::FirstBadRow<Node> zeros;
  int degree = 1, iterations = 0;
  Scalar given = 0, ratio = 0, boost = 0, floor = 0, largest = 0;
};

template <class Scalar, class LO, class GO, class Node>
Chebyshev<Scalar, LO, GO, Node>::Chebyshev(const source_type& A, const Teuchos::ParameterList& parameters)
    : Base(A), state_(Detail::makeOwned<State>()) {
  configure(parameters);
}

template <class Scalar, class LO, class GO, class Node>
Teuchos::ParameterList Chebyshev<Scalar, LO, GO, Node>::validParameters() {
  Teuchos::ParameterList list;
  list.set("chebyshev: degree", 1, "The polynomial's degree; an apply takes one sweep fewer");
  list.set("chebyshev: max eigenvalue", 0.0, "That of the Jacobi-scaled operator; 0 has it estimated");
  list.set("chebyshev: ratio eigenvalue", 30.0,
           "The polynomial is small from the largest eigenvalue over this, upwards");
  list.set("chebyshev: boost factor", 1.1, "The margin on the largest eigenvalue");
  list.set("chebyshev: eigenvalue max iterations", 10, "Power iterations for the estimate");
  list.set("chebyshev: min diagonal value", 0.0, "If positive, it replaces smaller entries of the diagonal");
  list.set("chebyshev: zero starting solution", true, "If false, an apply starts from its output vector");
  return list;
}

template <class Scalar, class LO, class GO, class Node>
void Chebyshev<Scalar, LO, GO, Node>::configure(const Teuchos::ParameterList& parameters) {
  const Teuchos::ParameterList list = Detail::withDefaults(parameters, validParameters(), "Hedra::Chebyshev");
  const auto atLeast = [&](const char* key, double least) {
    return static_cast<Scalar>(Detail::within(list, key, least));
  };
  state_->degree = Detail::stepCount(list, "chebyshev: degree");
  state_->iterations = Detail::stepCount(list, "chebyshev: eigenvalue max iterations");
  state_->given = atLeast("chebyshev: max eigenvalue", 0);
  state_->ratio = atLeast("chebyshev: ratio eigenvalue", 1.001);
  state_->boost = atLeast("chebyshev: boost factor", 1);
  state_->floor = atLeast("chebyshev: min diagonal value", 0);
  state_->smoother.fromZero = list.get<bool>("chebyshev: zero starting solution");
}

template <class Scalar, class LO, class GO, class Node>
void Chebyshev<Scalar, LO, GO, Node>::update() {
  auto& diagonal = state_->smoother.inverse.on(this->getDomainMap());
  Detail::copyBlocksOrExplain(this->source(), diagonal, "Chebyshev");
  Detail::invertDiagonal(diagonal, {1, state_->floor}, state_->zeros, "Chebyshev");
  state_->largest =
      state_->given > 0 ? state_->given : Detail::estimateLargest(this->source(), state_->smoother, state_->iterations);
  state_->chooseSteps();
}

template <class Scalar, class LO, class GO, class Node>
Scalar Chebyshev<Scalar, LO, GO, Node>::largestEigenvalue() const {
  if (!this->isComputed()) throw Error("Chebyshev knows its largest eigenvalue after compute().");
  return state_->largest;
}

template <class Scalar, class LO, class GO, class Node>
bool Chebyshev<Scalar, LO, GO, Node>::readsStart() const {
  return !state_->smoother.fromZero;
}

template <class Scalar, class LO, class GO, class Node>
void Chebyshev<Scalar, LO, GO, Node>::solve(const multivector_type& R, multivector_type& Z, const int* stopped) const {
  state_->smoother.run(this->source(), R, Z, stopped);
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Chebyshev<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
