#pragma once
/// \file
/// A Tpetra matrix that is refilled in place.

#include "Hedra_Operator.hpp"
#include "detail/Hedra_MatrixState.hpp"
#include "detail/Hedra_TileFill.hpp"

namespace Hedra {

/// A rank's rows in device memory. The pointers never move while the matrix lives.
template <class Scalar = DefaultScalar>
struct DeviceCsr {
  int rows;                    ///< The number of rows.
  std::size_t entries;         ///< The number of entries.
  const std::size_t* offsets;  ///< Row r's entries are offsets[r], ..., offsets[r + 1] - 1.
  const int* columns;          ///< Local columns.
  Scalar* values;              ///< The one copy of the values.
};

/// A Tpetra::CrsMatrix on a fixed graph, with fills and an apply that know that graph. There is no resumeFill() or
/// fillComplete() to call. Copies are cheap and are the same matrix.
///
/// Fills are collective, so a rank without rows calls them too. They do not wait for the device on one rank. After a
/// fill on an instance of the caller's, work on the default instance sees the new values.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class FixedMatrix : public Operator<Scalar, LO, GO, Node> {
  using Base = Operator<Scalar, LO, GO, Node>;

 public:
  using typename Base::crs_matrix_type;
  using typename Base::execution_space;
  using typename Base::multivector_type;
  using typename Base::vector_type;
  using graph_type = FixedGraph<LO, GO, Node>;
  using row_type = Row<Scalar, LO, GO, Node>;

  /// Collective. A matrix of zeros.
  explicit FixedMatrix(const graph_type& graph) : FixedMatrix(graph, Teuchos::null) {}
  /// The same on a Tpetra::CrsGraph, after its fillComplete().
  template <class Graph, std::enable_if_t<std::is_base_of_v<typename graph_type::crs_graph_type, Graph>, int> = 0>
  explicit FixedMatrix(const RCP<Graph>& graph) : FixedMatrix(graph_type(graph)) {}

  /// Collective. Adopts a matrix after its fillComplete(), without copying it. As its owner can still change the
  /// values through Tpetra, solvers take them as changed before every solve.
  explicit FixedMatrix(const RCP<crs_matrix_type>& matrix);

  /// Calls `functor(Row<> row)` on the device once for each of this rank's rows, in parallel. The row arrives zeroed.
  template <class Functor>
  void fillRows(const char* label, const Functor& functor) {
    fillRows(label, execution_space(), functor);
  }
  /// The same on an instance of the caller's.
  template <class Functor>
  void fillRows(const char* label, const execution_space& exec, const Functor& functor) {
    forRows(label, exec, Combine::Replace, functor);
  }

  /// As fillRows(), but the row arrives with its values.
  template <class Functor>
  void updateRows(const char* label, const Functor& functor) {
    updateRows(label, execution_space(), functor);
  }
  /// The same on an instance of the caller's.
  template <class Functor>
  void updateRows(const char* label, const execution_space& exec, const Functor& functor) {
    forRows(label, exec, Combine::Add, functor);
  }

  /// Collective. Reads x, which is on the domain map, at this rank's rows and columns.
  Ghosted<Scalar> ghosted(const vector_type& x) const { return graph().ghosted(x); }

  /// Local; waits for the device. The arrays for kernels of the caller's. Take them once, write the values at any
  /// time while no apply is running, and then call valuesChanged().
  DeviceCsr<Scalar> deviceCsr();

  /// Collective. Says that the values behind deviceCsr() have changed, and waits for all streams of the device.
  void valuesChanged();
  /// The same for a writer on a known instance. The default instance waits for it, and the host does not.
  void valuesChanged(const execution_space& writer);

  /// The graph.
  const graph_type& graph() const { return state_->graph; }

  /// The wrapped matrix, which always has the current values.
  RCP<const crs_matrix_type> crsMatrix() const override;

  bool hasTransposeApply() const override { return true; }
  std::optional<std::uint64_t> revision() const override;
  bool fusesPasses() const override { return graph().state().ownRows; }
  void sweep(const execution_space& exec, const Scalar* x, const Detail::SweepPass<Scalar>& pass) const override;
  bool runAtOnce(const Detail::CgBatch<Scalar>& batch) const override;

  /// \cond
  using State = Detail::MatrixState<Scalar, LO, GO, Node>;
  State& state() const { return *state_; }
  /// \endcond

 private:
  FixedMatrix(const graph_type& graph, const RCP<crs_matrix_type>& existing);

  void multiply(const execution_space& exec, const multivector_type& X, multivector_type& Y, Teuchos::ETransp mode,
                Scalar alpha, Scalar beta) const override;

  template <class Functor>
  void forRows(const char* label, const execution_space& exec, Combine combine, const Functor& functor) {
    static_assert(std::is_invocable_v<const Functor&, row_type>,
                  "A row functor takes one Hedra::Row by value: KOKKOS_LAMBDA(Hedra::Row<> row) { ... }");
    Detail::guarded(this->comm(), [&] {
      const auto& rows = graph().state();
      Detail::fillTiles(label, exec, rows.analysis, state_->open(exec, combine).values, combine,
                        Detail::EachRow<Scalar, LO, GO, Node, Functor>{{}, rows.finder.numbering, functor});
      state_->close(exec);
    });
  }

  std::shared_ptr<State> state_;
};

}  // namespace Hedra
