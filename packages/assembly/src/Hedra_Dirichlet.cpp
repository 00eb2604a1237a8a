#include "Hedra_Dirichlet.hpp"

#include "Hedra_Coo.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra {
namespace Detail {
namespace {

// Where a set of prescribed rows meets one matrix.
template <class Scalar, class LO, class GO, class Node>
struct Elimination {
  using Matrix = MatrixState<Scalar, LO, GO, Node>;
  using Vector = Tpetra::Vector<Scalar, LO, GO, Node>;

  // marks is not zero at the prescribed unknowns.
  void plan(Matrix& A, const DeviceArray<int, Node>& prescribed, const Vector& marks) {
    const auto& graph = A.graph.state();
    const auto finder = graph.finder;
    const std::int64_t count = prescribed.size();
    const std::int64_t bare = findFirst<Node>(
        count, KOKKOS_LAMBDA(std::int64_t p) {
          return finder.local(prescribed(p), finder.numbering.diagonalColumn(prescribed(p))) < 0;
        });
    raiseTogether(graph.comm(), bare == count
                                    ? ""
                                    : text("Row ", marks.getMap()->getGlobalElement(valueAt(prescribed, bare)),
                                           " is prescribed, but the graph has no diagonal entry in it."));
    A.halo.exchange({}, readable(marks));
    const Operand<Scalar> marked{readable(marks), A.halo.ghosts(), graph.columns->owned()};
    const auto coupled = select<int, Node>(
        "Hedra::coupled rows", graph.rows(), KOKKOS_LAMBDA(std::int64_t r) {
          bool touches = false;
          for (std::size_t k = finder.offsets[r]; k < finder.offsets[r + 1]; ++k)
            touches |= marked(finder.columns[k]) != 0;
          return touches && marked.owned[r] == 0;
        });
    rows = coupled;
    entries = group<std::uint64_t, Node>("Hedra::coupling entries", coupled.size(), [&](GroupSink<std::uint64_t> sink) {
      Kokkos::parallel_for(
          "Hedra::list coupling entries", Range<Node>(0, coupled.size()), KOKKOS_LAMBDA(int c) {
            for (std::size_t k = finder.offsets[coupled(c)]; k < finder.offsets[coupled(c) + 1]; ++k) {
              if (marked(finder.columns[k]) != 0) sink.put(c, k);
            }
          });
    });
    removed = DeviceArray<Scalar, Node>("Hedra::eliminated entries", entries.items.size());
  }

  // While the matrix has not been filled since, the entries that were removed before still count.
  void eliminateColumns(Matrix& A, Scalar* values, Scalar* b, const Scalar* g) {
    A.halo.exchange({}, g);
    const Operand<Scalar> prescribed{g, A.halo.ghosts(), A.graph.state().columns->owned()};
    const int *coupled = rows.data(), *columns = A.graph.state().finder.columns;
    const std::size_t* starts = entries.offsets.data();
    const std::uint64_t* places = entries.items.data();
    Scalar* kept = removed.data();
    const bool again = std::exchange(fills, A.fills - A.constrainings) == A.fills - A.constrainings;
    forEach<Node>(
        "Hedra::eliminate columns", {}, static_cast<int>(rows.size()), KOKKOS_LAMBDA(int c) {
          Scalar sum = 0;
          for (std::size_t k = starts[c]; k < starts[c + 1]; ++k) {
            if (!again || values[places[k]] != 0) kept[k] = values[places[k]];
            values[places[k]] = 0;
            sum += kept[k] * prescribed(columns[places[k]]);
          }
          b[coupled[c]] -= sum;
        });
  }

  std::weak_ptr<Matrix> matrix;
  std::optional<std::uint64_t> fills;
  DeviceArray<int, Node> rows;
  Groups<std::uint64_t, Node> entries;
  DeviceArray<Scalar, Node> removed;
};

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

template <class Node, class Scalar>
DeviceArray<int, Node> markedRows(const Scalar* marks, int length) {
  return select<int, Node>(
      "Hedra::prescribed rows", length, KOKKOS_LAMBDA(std::int64_t r) { return marks[r] != 0; });
}

}  // namespace
}  // namespace Detail

template <class Scalar, class LO, class GO, class Node>
struct Dirichlet<Scalar, LO, GO, Node>::State {
  using Elimination = Detail::Elimination<Scalar, LO, GO, Node>;

  Elimination& eliminationFor(matrix_type& A) {
    known.erase(std::remove_if(known.begin(), known.end(), [](const auto& e) { return e.matrix.expired(); }),
                known.end());
    for (Elimination& elimination : known) {
      if (elimination.matrix.lock().get() == &A.state()) return elimination;
    }
    map.require(A.getDomainMap(), "A matrix with Dirichlet conditions");
    if (!A.graph().state().rowMapIsDomainMap)
      throw Error("Dirichlet conditions need a matrix whose row map is its domain map.");
    Elimination fresh;
    fresh.matrix = A.state().weak_from_this();
    fresh.plan(A.state(), rows, marks);
    return known.emplace_back(std::move(fresh));
  }

  void apply(matrix_type& A, vector_type& b, const vector_type& g, Scalar diagonal, bool columnsToo) {
    Detail::guarded(*map.map()->getComm(), [&] {
      map.require(g.getMap(), "The vector of prescribed values");
      if (Detail::overlap(b, g))
        throw Error("The right-hand side and the prescribed values must be different vectors.");
      if (diagonal == 0) throw Error("The diagonal of a prescribed row must not be zero.");
      Elimination& elimination = eliminationFor(A);
      const auto targets = A.state().open({}, Combine::Add, &b);
      ++A.state().constrainings;
      if (columnsToo) elimination.eliminateColumns(A.state(), targets.values, targets.loads, Detail::readable(g));
      Detail::replaceRows(A.graph().state(), rows, targets.values, targets.loads, Detail::readable(g), diagonal);
      A.state().close({});
    });
  }

  Detail::MapCheck<map_type> map;
  vector_type marks;
  DeviceArray<int, Node> rows;
  std::vector<Elimination> known;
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
  return std::make_shared<State>(State{
      {map, "the map of the Dirichlet conditions"}, marks, markedRows<Node>(readable(marks), lengthOf(marks)), {}});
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
  return state_->rows;
}

#define HEDRA_INSTANCE(S, LO, GO, N) template class Dirichlet<S, LO, GO, N>;
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra
