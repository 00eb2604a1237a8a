#pragma once
// The entries that a rank contributes to rows of other ranks. They are summed in a small matrix of their own and sent
// to the owners when a fill ends.

#include "Hedra_Row.hpp"
#include "detail/Hedra_CrsRows.hpp"
#include "detail/Hedra_Halo.hpp"

namespace Hedra::Detail {

template <class GO>
struct GlobalEntry {
  GO row, column;

  bool operator<(const GlobalEntry& other) const { return std::tie(row, column) < std::tie(other.row, other.column); }
  bool operator==(const GlobalEntry& other) const { return row == other.row && column == other.column; }
};

// The shared rows as kernels see them. Rows and each row's columns are global and ascend.
template <class GO>
struct SharedGraph {
  const GO *rows = nullptr, *columns = nullptr;
  const std::size_t* offsets = nullptr;
  int count = 0;

  // Both give -1 for what is not there.
  KOKKOS_FUNCTION int findRow(GO row) const {
    const int s = lowerBound(rows, 0, count, row);
    return s < count && rows[s] == row ? s : -1;
  }
  KOKKOS_FUNCTION std::int64_t findEntry(int s, GO column) const {
    const std::size_t k = lowerBound(columns, offsets[s], offsets[s + 1], column);
    return k < offsets[s + 1] && columns[k] == column ? static_cast<std::int64_t>(k) : -1;
  }
};

// Finds entries on the device. The shared rows' entries are numbered after the rank's own.
template <class LO, class GO, class Node>
struct EntryFinder {
  const std::size_t* offsets;
  const int* columns;
  std::int64_t ownEntries;
  Numbering<LO, GO, Node> numbering;
  SharedGraph<GO> shared;

  // Both give -1 for an entry that is not there.
  KOKKOS_FUNCTION std::int64_t local(int row, int column) const {
    const int k = findInRow(columns + offsets[row], static_cast<int>(offsets[row + 1] - offsets[row]), column);
    return k < 0 ? -1 : static_cast<std::int64_t>(offsets[row]) + k;
  }
  KOKKOS_FUNCTION std::int64_t global(GO row, GO column) const {
    const int own = numbering.rows.getLocalElement(row);
    if (own >= 0) return local(own, numbering.columns.getLocalElement(column));
    const int s = shared.findRow(row);
    const std::int64_t k = s < 0 ? -1 : shared.findEntry(s, column);
    return k < 0 ? -1 : ownEntries + k;
  }
};

template <class LO, class GO, class Node>
class SharedRows {
 public:
  // Collective. Takes this rank's entries in other ranks' rows, repeats allowed, and tells their owners.
  SharedRows(const Tpetra::Map<LO, GO, Node>& rowMap, std::vector<GlobalEntry<GO>> entries);

  // The entries that other ranks contribute here, until connect() is called. The graph must include them.
  const std::vector<GlobalEntry<GO>>& arriving() const { return arriving_; }
  void connect(const EntryFinder<LO, GO, Node>& finder);

  SharedGraph<GO> graph() const {
    return {rows_.data(), columns_.data(), offsets_.data(), static_cast<int>(rows_.size())};
  }
  std::size_t entries() const { return columns_.size(); }

  // One matrix's values of the shared rows, and those of a vector that is filled with it.
  template <class Scalar>
  class Values {
    using Exec = typename Node::execution_space;

   public:
    explicit Values(const SharedRows& rows);

    Scalar* entries() const { return entries_.data(); }
    Scalar* loads() const { return loads_.ghosts(); }
    void zero(const Exec& exec) const;

    // Collective. Adds everyone's shared rows to their owners' values, and to b unless no rank has one.
    void send(const Exec& exec, Scalar* values, std::optional<Scalar*> b);

   private:
    const SharedRows& rows_;
    DeviceArray<Scalar, Node> entries_;
    Channel<Scalar, Node> channel_;
    Halo<Scalar, Node> loads_;
  };

 private:
  DeviceArray<GO, Node> rows_, columns_;
  DeviceArray<std::size_t, Node> offsets_, sendOrder_;
  Routes routes_;
  std::shared_ptr<const HaloPlan<Node>> rowPlan_;
  std::vector<GlobalEntry<GO>> arriving_;
  Scatter<Node> intoValues_;
};

}  // namespace Hedra::Detail
