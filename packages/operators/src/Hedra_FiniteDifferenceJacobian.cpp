#include "Hedra_FiniteDifferenceJacobian.hpp"

#include "Hedra_VectorMath.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {

template <class Scalar, class LO, class GO, class Node>
struct FiniteDifferenceJacobian<Scalar, LO, GO, Node>::State {
  State(const RCP<const map_type>& map, residual_type function)
      : residual(std::move(function)),
        u(Detail::workVector<vector_type>("Hedra::linearisation point", Detail::nonNull(map, "a map"))),
        f(Detail::workVector<vector_type>("Hedra::residual at that point", map)),
        moved(Detail::workVector<vector_type>("Hedra::moved point", map)) {}

  void multiply(const vector_type& v, vector_type& y) {
    if (!reach) throw Error("A FiniteDifferenceJacobian was applied before lineariseAt() said where.");
    const DeviceScalar<Scalar, Node> size = max(norm2(v), std::sqrt(std::numeric_limits<Scalar>::min()));
    update(moved, 1, u, 0);
    update(moved, *reach / size, v, 1);
    residual(moved, y);
    update(y, -1, f, 1);
    update(y, size / *reach, y, 0);
  }

  residual_type residual;
  vector_type u, f, moved;
  std::optional<DeviceScalar<Scalar, Node>> reach;  // the length of h v
};

template <class Scalar, class LO, class GO, class Node>
FiniteDifferenceJacobian<Scalar, LO, GO, Node>::FiniteDifferenceJacobian(const RCP<const map_type>& map,
                                                                         residual_type residual)
    : FiniteDifferenceJacobian(std::make_shared<State>(map, std::move(residual))) {}

template <class Scalar, class LO, class GO, class Node>
FiniteDifferenceJacobian<Scalar, LO, GO, Node>::FiniteDifferenceJacobian(const std::shared_ptr<State>& state)
    : Base(state->u.getMap(), [state](const vector_type& v, vector_type& y) { state->multiply(v, y); }),
      state_(state) {}

template <class Scalar, class LO, class GO, class Node>
auto FiniteDifferenceJacobian<Scalar, LO, GO, Node>::lineariseAt(const vector_type& u) -> const vector_type& {
  Detail::guarded(this->comm(), [&] {
    state_->reach.reset();
    update(state_->u, 1, u, 0);
    state_->residual(state_->u, state_->f);
    state_->reach = std::sqrt(std::numeric_limits<Scalar>::epsilon()) * (Scalar{1} + norm2(u));
  });
  return state_->f;
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class FiniteDifferenceJacobian<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
