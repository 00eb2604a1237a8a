#pragma once
/// \file
/// A matrix-free operator from a linear stencil expression.

#include <set>

#include "Hedra_Coo.hpp"
#include "Hedra_Stencils.hpp"
#include "detail/Hedra_StencilProbes.hpp"

namespace Hedra {

/// A field expression that is linear in an unknown cell field, as an operator on the grid's map. It stores nothing but
/// the ghosts of its operand, and reads the expression's other fields as they are at each apply. See stencilOperator().
template <class E, int Dim, class Scalar, class LO, class GO, class Node>
class StencilOperator : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;
  static_assert(
      E::traits.degree == Detail::Degree::Linear,
      "A stencil operator's expression must be linear in the unknown: each term has it once, as a factor. Move "
      "terms without it to the right-hand side, and write a zero branch of a cond as 0 * u.");
  static_assert(E::traits.location == Location::Cells,
                "A stencil operator's expression must have its values at cells.");

 public:
  using typename Base::execution_space;
  using typename Base::multivector_type;
  using typename Base::vector_type;
  using field_type = CellField<Dim, Scalar, LO, GO, Node>;
  using matrix_type = FixedMatrix<Scalar, LO, GO, Node>;

  /// Collective.
  StencilOperator(const field_type& like, const E& expression)
      : Base(like.grid().map(), like.grid().map()),
        like_(like),
        expression_(expression),
        halo_(std::make_shared<Detail::Halo<Scalar, Node>>(like.state().ghostPlan().halo)),
        offsets_(Detail::toDevice<Node>("Hedra::stencil offsets", offsetsOfUnknown())) {
    bound({});
  }

  /// Collective. The operator takes the boundary conditions in their homogeneous form. This subtracts from a right-hand
  /// side what their values add to the expression.
  void moveBoundaryValuesTo(vector_type& b) const {
    Detail::guarded(this->comm(), [&] {
      Detail::requireMap(*b.getMap(), *this->getRangeMap(), "A stencil operator's right-hand side", "the grid's map");
      const auto& field = like_.state();
      if (field.terms() == nullptr) return;
      Scalar* out = Detail::writable(b);
      run({}, Detail::ApplyPass<Scalar>{{}, out, -1, 1, out},
          Detail::BoundaryOfStencil<Scalar>{field.mirrors(), field.ghostPlan().positions.data(), field.terms()});
    });
  }

  /// Collective. The same operator with its values stored.
  matrix_type assemble() const {
    if (!graph_) {
      const auto rows = Detail::uninitialised<GO, Node>("Hedra::stencil rows", length() * offsets_.size());
      const auto columns = Detail::uninitialised<GO, Node>("Hedra::stencil columns", rows.size());
      Detail::forEach<Node>("Hedra::list stencil entries", {}, length(),
                            Detail::ListStencilEntries<Entries, GO>{entries(), rows.data(), columns.data()});
      graph_ = Coo<LO, GO, Node>(this->getRangeMap(), rows, columns).graph();
    }
    matrix_type A(*graph_);
    assemble(A);
    return A;
  }
  /// Collective. Refills a matrix that assemble() made.
  void assemble(matrix_type& A) const {
    if (!graph_ || !(A.graph() == *graph_))
      throw Error("An operator refills only a matrix on its own graph: get one from assemble().");
    A.fillRows("Hedra::assemble stencil", Detail::FillFromStencil<Entries>{entries()});
  }

  bool copyDiagonalBlocks(multivector_type& blocks) const override {
    const int size = static_cast<int>(blocks.getNumVectors());
    for (int j = 0; j < size; ++j) {
      run({}, Detail::ApplyPass<Scalar>{{}, Detail::overwritable(blocks, j)},
          Detail::BlockEntryOfStencil<Scalar, GO>{numbering(), size, j});
    }
    return true;
  }
  bool copyOffRankSums(vector_type& sums) const override {
    Detail::forEach<Node>(
        "Hedra::off-rank sums", {}, length(),
        Detail::OffRankSumsOfStencil<Entries, Scalar>{entries(), length(), Detail::overwritable(sums)});
    return true;
  }

  bool fusesPasses() const override { return true; }
  void sweep(const execution_space& exec, const Scalar* x, const Detail::SweepPass<Scalar>& pass) const override {
    like_.state().fillGhosts(exec, *halo_, x, true);
    std::visit(
        [&](const auto& chosen) {
          run(exec, chosen, Detail::ApplyStencil<Scalar>{{x, halo_->ghosts()}});
        },
        pass);
  }

 private:
  using Bound = decltype(std::declval<const E&>().bind(std::declval<Detail::Binder&>(), execution_space(),
                                                       Detail::Depth::AtPoint));
  using Entries = Detail::StencilEntries<Dim, Scalar, GO, Bound>;

  static std::vector<Detail::Triple> offsetsOfUnknown() {
    std::set<std::array<int, 3>> seen{{0, 0, 0}};
    const auto note = [&](Detail::Triple at, int, int, bool unknown) {
      if (unknown) seen.insert({at[0], at[1], at[2]});
    };
    E::template visit<Dim, Detail::atCell>({}, {}, Detail::atCell, note);
    std::vector<Detail::Triple> offsets;
    offsets.reserve(seen.size());
    for (const auto& at : seen) offsets.push_back({{at[0], at[1], at[2]}});
    return offsets;
  }

  int length() const { return Detail::localSize(*this->getRangeMap()); }
  const Detail::Geometry& geometry() const { return like_.grid().state()->geometry; }

  Bound bound(const execution_space& exec, const Scalar* result = nullptr) const {
    Detail::Binder binder(true);
    return binder.guard([&] {
      binder.usesGrid(*like_.grid().state());
      if (result != nullptr) binder.writes(Detail::Footprint::dense(result, length()));
      const Bound tree = expression_.bind(binder, exec, Detail::Depth::AtPoint);
      Detail::finishBinding<E>(binder);
      if (binder.readsDeviceScalars()) orderAfter(exec, execution_space());
      return tree;
    });
  }

  Detail::GridNumbering<GO> numbering() const {
    const auto& plan = like_.state().ghostPlan();
    return {like_.state().mirrors(), plan.positions.data(), plan.sources.data(),
            this->getRangeMap()->getMinGlobalIndex()};
  }
  Entries entries() const { return {geometry(), numbering(), bound({}), offsets_.data(), offsets_.extent_int(0)}; }

  template <class Pass, class Use>
  void run(const execution_space& exec, const Pass& pass, const Use& use) const {
    const Scalar* result = nullptr;
    if constexpr (std::is_same_v<Pass, Detail::ApplyPass<Scalar>>) result = pass.y;
    Detail::evaluateOnBox<E, Detail::atCell>("Hedra::stencil operator", exec, &this->comm(), geometry(),
                                             Detail::StencilPass<Pass, Bound, Use>{pass, bound(exec, result), use});
  }

  field_type like_;
  E expression_;
  std::shared_ptr<Detail::Halo<Scalar, Node>> halo_;
  DeviceArray<Detail::Triple, Node> offsets_;
  mutable std::optional<FixedGraph<LO, GO, Node>> graph_;
};

/// Collective. The operator of `physics(u)`, such as `[&](auto u) { return u - dt * div(interp(k) * grad(u)); }`, for
/// an unknown u with the grid and the boundary conditions of `like`. The same callable on a field gives a statement's
/// value.
template <int Dim, class Scalar, class LO, class GO, class Node, class Physics>
auto stencilOperator(const CellField<Dim, Scalar, LO, GO, Node>& like, const Physics& physics) {
  const auto expression = physics(Detail::Unknown<Dim, Node>());
  return StencilOperator<std::remove_const_t<decltype(expression)>, Dim, Scalar, LO, GO, Node>(like, expression);
}

}  // namespace Hedra
