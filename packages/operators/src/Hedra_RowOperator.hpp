#pragma once
/// \file
/// A matrix-free operator from a row functor.

#include "Hedra_FixedMatrix.hpp"
#include "detail/Hedra_ComputedProducts.hpp"

namespace Hedra {

/// The operator that FixedMatrix::fillRows() would make of a functor, without its values: each apply calls the functor
/// again. It keeps the graph, which is a third of a matrix. See rowOperator().
template <class Functor, class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class RowOperator : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;
  static_assert(std::is_invocable_v<const Functor&, Row<Scalar, LO, GO, Node>>,
                "A row functor takes one Hedra::Row by value: KOKKOS_LAMBDA(Hedra::Row<> row) { ... }");

 public:
  using typename Base::execution_space;
  using typename Base::multivector_type;
  using typename Base::vector_type;

  /// Collective.
  RowOperator(const FixedGraph<LO, GO, Node>& graph, const Functor& functor)
      : Base(graph.crsGraph()->getDomainMap(), graph.crsGraph()->getRangeMap()),
        graph_(graph),
        functor_(functor),
        halo_(std::make_shared<Detail::Halo<Scalar, Node>>(graph.state().columns->haloPlan())),
        longRows_("Hedra::long rows", graph.state().analysis.longRowEntries()) {
    if (!graph.state().ownRows)
      throw Error("A row operator needs a graph whose row map is its range map, and whose maps are not replicated.");
  }

  /// Collective. The same operator with its values stored.
  FixedMatrix<Scalar, LO, GO, Node> assemble() const {
    FixedMatrix<Scalar, LO, GO, Node> A(graph_);
    assemble(A);
    return A;
  }
  /// Collective. Refills a matrix on the same graph.
  void assemble(FixedMatrix<Scalar, LO, GO, Node>& A) const {
    if (!(A.graph() == graph_))
      throw Error("An operator refills only a matrix on its own graph: get one from assemble().");
    A.fillRows("Hedra::assemble rows", functor_);
  }

  bool copyDiagonalBlocks(multivector_type& blocks) const override {
    const int size = static_cast<int>(blocks.getNumVectors());
    for (int j = 0; j < size; ++j) summarise({size, j}, Detail::overwritable(blocks, j));
    return true;
  }
  bool copyOffRankSums(vector_type& sums) const override {
    summarise({0, 0}, Detail::overwritable(sums));
    return true;
  }

  bool fusesPasses() const override { return true; }
  void sweep(const execution_space& exec, const Scalar* x, const Detail::SweepPass<Scalar>& pass) const override {
    const auto rows = products(exec, Detail::TimesOperand());
    std::visit(
        [&](const auto& chosen) {
          Detail::sweepTiles("Hedra::row operator", exec, graph_.state(), *halo_, rows, x, chosen);
        },
        pass);
  }

 private:
  template <class Use>
  Detail::ComputedProducts<Scalar, LO, GO, Node, Functor, Use> products(const execution_space& exec,
                                                                        const Use& use) const {
    graph_.state().columns->refreshReaders(exec);
    return {graph_.state().analysis.view(), graph_.state().finder.numbering, longRows_.data(), functor_, use};
  }

  void summarise(const Detail::RowSummary& summary, Scalar* out) const {
    using Sweep = Detail::TileSweep<Scalar, decltype(products({}, summary))>;
    const auto& analysis = graph_.state().analysis;
    Detail::runPass<Node>(
        "Hedra::row summary", {}, nullptr,
        Sweep{{{}, analysis.tiles()}, products({}, summary), analysis.view().tiles, analysis.tiles(), {}, {}},
        Detail::ApplyPass<Scalar>{{}, out}, analysis.template scratchBytes<Scalar>());
  }

  FixedGraph<LO, GO, Node> graph_;
  Functor functor_;
  std::shared_ptr<Detail::Halo<Scalar, Node>> halo_;
  DeviceArray<Scalar, Node> longRows_;
};

/// Collective. The matrix-free operator of a row functor on a graph.
template <class Scalar = DefaultScalar, class LO, class GO, class Node, class Functor>
RowOperator<Functor, Scalar, LO, GO, Node> rowOperator(const FixedGraph<LO, GO, Node>& graph, const Functor& functor) {
  return {graph, functor};
}

}  // namespace Hedra
