#include "Hedra_Dirichlet.hpp"

#include "Hedra_Coo.hpp"
#include "detail/Hedra_Eliminations.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

template <class Scalar, class LO, class GO, class Node>
void replaceRows(const GraphState<LO, GO, Node>& graph, const DeviceArray<int, Node>& prescribed, Scalar* values,
                 Scalar* b, const Scalar* g, Scalar diagonal) {
  const auto finder = graph.finder;
  const int* rows = prescribed.data();
  forEach<Node>(
      "Hedra::prescribe rows", {}, static_cast<int>(prescribed.size()), KOKKOS_LAMBDA(int p) {
        const int r = rows[p], own = finder.numbering.diagonalColumn(r);
        for (std::size_t k = finder.offsets[r]; k < finder.offsets[r + 1]; ++k)
          values[k] = finder.columns[k] == own ? diagonal : 0;
        b[r] = diagonal * g[r];
      });
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
struct Dirichlet<Scalar, LO, GO, Node>::State {
  void apply(matrix_type& A, vector_type& b, const vector_type& g, Scalar diagonal, bool columnsToo) {
    using namespace Detail;
    const Comm& comm = *map.map()->getComm();
    guarded(comm, [&] {
      map.require(g.getMap(), "The vector of prescribed values");
      map.require(A.getDomainMap(), "A matrix with Dirichlet conditions");
      if (!A.graph().state().rowMapIsDomainMap || !A.graph().state().ownRows)
        throw Error("Dirichlet conditions need a matrix with one map for its rows, its range and its domain.");
      if (onAnyRank(comm, overlap(b, g)))
        throw Error("The right-hand side and the prescribed values must be different vectors.");
      requireUsableDiagonal(diagonal);
      auto& matrix = A.state();
      if (!matrix.eliminations) matrix.eliminations = std::make_shared<Eliminations<Scalar, LO, GO, Node>>();
      matrix.eliminations->prepare(matrix, set);
      const auto targets = matrix.open({}, Combine::Add, &b);
      matrix.eliminations->eliminate(matrix, *set, columnsToo, targets, readable(g));
      replaceRows(A.graph().state(), set->rows, targets.values, targets.loads, readable(g), diagonal);
      matrix.close({});
      matrix.eliminations->finish(matrix);
    });
  }

  Detail::MapCheck<map_type> map;
  std::shared_ptr<const Detail::PrescribedSet<Scalar, LO, GO, Node>> set;
};

template <class Scalar, class LO, class GO, class Node>
auto Dirichlet<Scalar, LO, GO, Node>::makeState(const RCP<const map_type>& map,
                                                const DeviceArray<const GO, Node>& indices) -> std::shared_ptr<State> {
  using namespace Detail;
  const CooVector<Scalar, LO, GO, Node> list(map, indices);
  const auto ones = uninitialised<Scalar, Node>("Hedra::ones", indices.size());
  Kokkos::deep_copy(ones, 1);
  auto marks = workVector<vector_type>("Hedra::prescribed marks", map);
  list.fill(marks, ones);
  return std::make_shared<State>(State{{map, "the map of the Dirichlet conditions"},
                                       std::make_shared<PrescribedSet<Scalar, LO, GO, Node>>(marks)});
}

template <class Scalar, class LO, class GO, class Node>
void Dirichlet<Scalar, LO, GO, Node>::applyToRows(matrix_type& A, vector_type& b, const vector_type& g,
                                                  Scalar diagonal) const {
  state_->apply(A, b, g, diagonal, false);
}

template <class Scalar, class LO, class GO, class Node>
void Dirichlet<Scalar, LO, GO, Node>::applyToRowsAndColumns(matrix_type& A, vector_type& b, const vector_type& g,
                                                            Scalar diagonal) const {
  state_->apply(A, b, g, diagonal, true);
}

template <class Scalar, class LO, class GO, class Node>
auto Dirichlet<Scalar, LO, GO, Node>::map() const -> const RCP<const map_type>& {
  return state_->map.map();
}

template <class Scalar, class LO, class GO, class Node>
DeviceSpan<const int, Node> Dirichlet<Scalar, LO, GO, Node>::rows() const {
  return state_->set->rows;
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Dirichlet<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
