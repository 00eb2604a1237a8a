#pragma once
// Sums a number for each row of each element into a vector, by the strategies of Hedra_ElementFill.hpp.
// A `Use` gives those numbers: ofRow(kernel, nodes, element, i) one of them, and ofAll(kernel, nodes, element, visit)
// all.

#include "detail/Hedra_ElementFill.hpp"

namespace Hedra::Detail {

template <class Scalar>
struct ElementProduct {
  Operand<Scalar> x;
  Scalar alpha;

  template <class Kernel>
  KOKKOS_FORCEINLINE_FUNCTION Scalar ofRow(const Kernel& kernel, const ElementNodes& nodes, int element, int i) const {
    Scalar sum = 0;
    if constexpr (Kernel::form == ElementForm::Action) {
      ofAll(kernel, nodes, element, [&](int row, Scalar value) { sum = row == i ? value : sum; });
      return sum;
    } else {
      auto row = kernel.template row<Scalar>(element, i);
      for (int j = 0; j < Kernel::size; ++j)
        sum += row[j] * x(nodes(element, j / Kernel::unknowns, j % Kernel::unknowns).value);
      return alpha * sum;
    }
  }

  template <class Kernel, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void ofAll(const Kernel& kernel, const ElementNodes& nodes, int element,
                                         const Visit& visit) const {
    typename Kernel::template Action<Scalar> action{element};
    for (int j = 0; j < Kernel::size; ++j)
      action.x[j] = x(nodes(element, j / Kernel::unknowns, j % Kernel::unknowns).value);
    kernel.act(action);
    for (int i = 0; i < Kernel::size; ++i) visit(i, alpha * action.y[i]);
  }
};

// The entry in column j of each row's diagonal block. An element may name a node twice.
template <class Scalar>
struct ElementBlockEntry {
  int size, j;

  template <class Kernel>
  KOKKOS_FORCEINLINE_FUNCTION Scalar ofRow(const Kernel& kernel, const ElementNodes& nodes, int element, int i) const {
    auto row = kernel.template row<Scalar>(element, i);
    return pick<Kernel>(nodes, row);
  }

  template <class Kernel, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void ofAll(const Kernel& kernel, const ElementNodes& nodes, int element,
                                         const Visit& visit) const {
    kernel.template forEachRow<Scalar>(element, [&](auto& row) { visit(row.index(), pick<Kernel>(nodes, row)); });
  }

  template <class Kernel, class Row>
  KOKKOS_FORCEINLINE_FUNCTION Scalar pick(const ElementNodes& nodes, Row& row) const {
    const int own = nodes(row.element(), row.node(), row.component()).value, wanted = own - own % size + j;
    Scalar sum = 0;
    for (int k = 0; k < Kernel::size; ++k)
      sum += nodes(row.element(), k / Kernel::unknowns, k % Kernel::unknowns).value == wanted ? row[k] : 0;
    return sum;
  }
};

template <class Scalar, class Kernel, class Use>
struct ElementSums {
  Kernel kernel;
  Use use;
  ElementNodes nodes;
  Scalar *owned, *ghosts;
  int ownedCount;

  KOKKOS_FORCEINLINE_FUNCTION Scalar& at(int row) const {
    return row < ownedCount ? owned[row] : ghosts[row - ownedCount];
  }
};

template <class Sums>
struct GatherSums : Sums {
  const std::size_t* starts;
  const int* corners;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int row) const {
    using Kernel = decltype(Sums::kernel);
    auto sum = this->at(row);
    for (std::size_t k = starts[row / Kernel::unknowns]; k < starts[row / Kernel::unknowns + 1]; ++k) {
      sum += this->use.ofRow(this->kernel, this->nodes, corners[k] / Kernel::nodes,
                             corners[k] % Kernel::nodes * Kernel::unknowns + row % Kernel::unknowns);
    }
    this->at(row) = sum;
  }
};

template <class Sums>
struct ScatterSums : Sums {
  Adder add;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int element) const {
    constexpr int unknowns = decltype(Sums::kernel)::unknowns;
    this->use.ofAll(this->kernel, this->nodes, element, [&](int i, auto value) {
      add(this->at(this->nodes(element, i / unknowns, i % unknowns).value), value);
    });
  }
};

template <class Scalar, class LO, class GO, class Node, class Kernel, class Use>
void addElementSums(const typename Node::execution_space& exec, MeshState<LO, GO, Node>& mesh, MeshBlock<Node>& block,
                    const Kernel& kernel, const Use& use, Scalar* owned, Scalar* ghosts) {
  Kernel::template checkSignature<Scalar>();
  using Sums = ElementSums<Scalar, Kernel, Use>;
  const Sums sums{kernel, use, mesh.nodesOf(block), owned, ghosts, mesh.columns->owned()};
  const Strategy strategy = strategyFor(kernel, exec);
  if (strategy == Strategy::Gathered) {
    const auto& corners = block.cornersOfNodes(mesh.localNodes());
    forEach<Node>("Hedra::gather element products", exec, mesh.columns->size(),
                  GatherSums<Sums>{sums, corners.offsets.data(), corners.items.data()});
  } else {
    forElements("Hedra::scatter element products", exec, block, mesh.localNodes(), strategy,
                ScatterSums<Sums>{sums, Adder(strategy, exec)});
  }
}

}  // namespace Hedra::Detail
