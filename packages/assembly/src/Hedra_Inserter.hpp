#pragma once
/// \file
/// Filling a matrix from inside the user's own kernels.

#include "Hedra_FixedMatrix.hpp"

namespace Hedra {

/// The caller's promise about threads that write at the same time.
enum class Sync {
  OwnedRow,  ///< Each row is written by one thread.
  Colour,    ///< Each kernel covers one colour of ElementMesh::colouring().
  Atomic     ///< None; additions are atomic, and their order differs between runs.
};

namespace Detail {
enum StrayField { strayKind, strayRow, strayColumn, strayFields };
enum StrayKind : std::int64_t {
  noStray,
  outsideGraph,
  outsideRank,
  foreignIndex,
  setElsewhere,
  loadOutside,
  loadWithoutVector
};
}  // namespace Detail

/// A small handle to capture in kernels. A row is a LocalRow, a global index, or the LocalColumn that has the row's
/// global index; a column is a LocalColumn or a global index. Rows of other ranks can be added to where the graph came
/// from this rank's elements or COO entries. Any other entry is an error, which OpenFill::close() reports. So is a
/// local index that another graph or mesh gave out.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class Inserter {
 public:
  /// OpenFill makes these.
  Inserter(const Detail::GraphState<LO, GO, Node>& graph, const Detail::FillTargets<Scalar>& targets, bool withLoads,
           bool atomic, std::int64_t* stray)
      : finder_(graph.finder),
        targets_(targets),
        stray_(stray),
        rows_(graph.rows()),
        columns_(graph.columns->size()),
        withLoads_(withLoads),
        atomic_(atomic) {}

  /// Adds to one entry.
  template <class R, class C>
  KOKKOS_FUNCTION void add(R row, C column, Scalar value) const {
    write(resolve(row), column, value, Combine::Add);
  }

  /// Sets one entry of a row that this rank owns.
  template <class R, class C>
  KOKKOS_FUNCTION void set(R row, C column, Scalar value) const {
    write(resolve(row), column, value, Combine::Replace);
  }

  /// Adds a dense block, whose values are given row after row.
  template <class R, class C>
  KOKKOS_FUNCTION void addBlock(const R* rows, int rowCount, const C* columns, int columnCount,
                                const Scalar* values) const {
    writeBlock(rows, rowCount, columns, columnCount, values, Combine::Add);
  }

  /// Sets a dense block in rows that this rank owns.
  template <class R, class C>
  KOKKOS_FUNCTION void setBlock(const R* rows, int rowCount, const C* columns, int columnCount,
                                const Scalar* values) const {
    writeBlock(rows, rowCount, columns, columnCount, values, Combine::Replace);
  }

  /// Adds to the vector that the fill was opened with.
  template <class R>
  KOKKOS_FUNCTION void addLoad(R row, Scalar value) const {
    const Resolved at = resolve(row);
    if (!withLoads_) return report(Detail::loadWithoutVector, at.global, 0);
    if (at.own < 0 && at.shared < 0) return report(Detail::loadOutside, at.global, 0);
    accumulate(at.own >= 0 ? targets_.loads[at.own] : targets_.sharedLoads[at.shared], value);
  }

 private:
  struct Resolved {
    int own, shared;
    GO global;
  };

  template <class Index>
  static constexpr bool isGlobal = std::is_same_v<Index, GO>;

  template <class R>
  KOKKOS_FORCEINLINE_FUNCTION Resolved resolve(R row) const {
    static_assert(isGlobal<R> || std::is_same_v<R, LocalRow> || std::is_same_v<R, LocalColumn>,
                  "A row is a Hedra::LocalRow, a Hedra::LocalColumn or a value of the global ordinal type. A plain int "
                  "does not say whether it is local or global.");
    if constexpr (isGlobal<R>) {
      const int own = finder_.numbering.rows.getLocalElement(row);
      return {own, own < 0 ? finder_.shared.findRow(row) : -1, row};
    } else {
      constexpr bool isRow = std::is_same_v<R, LocalRow>;
      if (!accept(row, isRow ? rows_ : columns_)) return {-1, -1, 0};
      if (isRow || (finder_.numbering.rowIsColumn && row.value < rows_))
        return {row.value, -1, finder_.numbering.rows.getGlobalElement(row.value)};
      return resolve(finder_.numbering.columns.getGlobalElement(row.value));
    }
  }

  template <class Local>
  KOKKOS_FORCEINLINE_FUNCTION bool accept(Local index, int count) const {
    const bool foreign = Detail::isForeign(index.origin, finder_.numbering.origin);
    if (!foreign && index.value >= 0 && index.value < count) return true;
    report(foreign ? Detail::foreignIndex : Detail::outsideRank, index.value, 0);
    return false;
  }

  template <class C>
  KOKKOS_FORCEINLINE_FUNCTION void write(const Resolved& row, C column, Scalar value, Combine combine) const {
    static_assert(isGlobal<C> || std::is_same_v<C, LocalColumn>,
                  "A column is a Hedra::LocalColumn or a value of the global ordinal type. A plain int does not say "
                  "whether it is local or global.");
    std::int64_t k = -1;
    if constexpr (isGlobal<C>) {
      if (row.own >= 0) {
        k = finder_.local(row.own, finder_.numbering.columns.getLocalElement(column));
      } else if (row.shared >= 0 && (k = finder_.shared.findEntry(row.shared, column)) >= 0) {
        if (combine == Combine::Replace) return report(Detail::setElsewhere, row.global, column);
        k += finder_.ownEntries;
      }
      if (k < 0) return report(Detail::outsideGraph, row.global, column);
    } else {
      if (!accept(column, columns_)) return;
      if (row.own >= 0) k = finder_.local(row.own, column.value);
      if (k < 0) return write(row, finder_.numbering.columns.getGlobalElement(column.value), value, combine);
    }
    if (combine == Combine::Add) return accumulate(targets_.entry(k), value);
    targets_.entry(k) = value;
  }

  template <class R, class C>
  KOKKOS_FORCEINLINE_FUNCTION void writeBlock(const R* rows, int rowCount, const C* columns, int columnCount,
                                              const Scalar* values, Combine combine) const {
    if constexpr (std::is_same_v<C, LocalColumn>) {
      bool foreign = false;
      for (int j = 0; j < columnCount; ++j) foreign |= Detail::isForeign(columns[j].origin, finder_.numbering.origin);
      if (foreign) return report(Detail::foreignIndex, 0, 0);
    }
    for (int i = 0; i < rowCount; ++i) {
      const Resolved row = resolve(rows[i]);
      const Scalar* given = values + i * columnCount;
      int j = 0;
      if constexpr (std::is_same_v<C, LocalColumn>)
        j = row.own >= 0 ? writeFound(row.own, columns, columnCount, given, combine) : 0;
      for (; j < columnCount; ++j) write(row, columns[j], given[j], combine);
    }
  }

  // Writes to an owned row up to the first column that it lacks, and returns how far it came. A column often follows
  // the one before it, and a CPU scans a few entries faster than it bisects them.
  KOKKOS_FORCEINLINE_FUNCTION int writeFound(int row, const LocalColumn* columns, int count, const Scalar* values,
                                             Combine combine) const {
    constexpr int scanned = 32;
    const std::size_t first = finder_.offsets[row];
    const int *has = finder_.columns + first, length = static_cast<int>(finder_.offsets[row + 1] - first);
    for (int j = 0, k = 0; j < count; ++j, ++k) {
      while (!HEDRA_ON_GPU && k < Detail::smaller(length, +scanned) && has[k] < columns[j].value) ++k;
      if (k == length || has[k] != columns[j].value) k = Detail::findInRow(has, length, columns[j].value);
      if (k < 0) return j;
      if (combine == Combine::Add) {
        accumulate(targets_.values[first + k], values[j]);
      } else {
        targets_.values[first + k] = values[j];
      }
    }
    return count;
  }

  KOKKOS_FORCEINLINE_FUNCTION void accumulate(Scalar& target, Scalar value) const {
    if (atomic_) return Kokkos::atomic_add(&target, value);
    target += value;
  }

  KOKKOS_FUNCTION void report(std::int64_t kind, std::int64_t row, std::int64_t column) const {
    if (Kokkos::atomic_compare_exchange(stray_ + Detail::strayKind, std::int64_t{Detail::noStray}, kind) !=
        Detail::noStray)
      return;
    stray_[Detail::strayRow] = row;
    stray_[Detail::strayColumn] = column;
  }

  Detail::EntryFinder<LO, GO, Node> finder_;
  Detail::FillTargets<Scalar> targets_;
  std::int64_t* stray_;
  int rows_, columns_;
  bool withLoads_, atomic_;
};

/// A fill by the user's own kernels. Until close() has succeeded, the matrix refuses to be read. While the fill is
/// open, the matrix refuses other fills too.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
class OpenFill {
 public:
  using matrix_type = FixedMatrix<Scalar, LO, GO, Node>;
  using vector_type = typename matrix_type::vector_type;
  using execution_space = typename Node::execution_space;

  /// Collective. With Combine::Replace the matrix starts from zero. The kernels must run on `exec`.
  OpenFill(matrix_type& A, Sync sync, Combine combine = Combine::Replace, const execution_space& exec = {})
      : OpenFill(A, nullptr, sync, combine, exec) {}

  /// The same, with a vector on the row map that Inserter::addLoad() adds to.
  OpenFill(matrix_type& A, vector_type& b, Sync sync, Combine combine = Combine::Replace,
           const execution_space& exec = {})
      : OpenFill(A, &b, sync, combine, exec) {}

  /// A fill can be moved, but not copied.
  OpenFill(OpenFill&&) noexcept = default;

  /// The handle for kernels. It is valid until close().
  Inserter<Scalar, LO, GO, Node> inserter() const;

  /// Collective; waits for the device. Sends shared rows to their owners. If any rank wrote outside the graph, all
  /// throw an Error that names the entry.
  void close();

 private:
  OpenFill(matrix_type& A, vector_type* b, Sync sync, Combine combine, const execution_space& exec);
  void requireOpen() const;

  matrix_type A_;
  execution_space exec_;
  Detail::FillTargets<Scalar> targets_;
  bool withLoads_, atomic_;
  std::shared_ptr<void> open_;
};

}  // namespace Hedra
