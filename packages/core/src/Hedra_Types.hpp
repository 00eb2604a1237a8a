#pragma once
/// \file
/// Tpetra's default template arguments, and the index types that keep rows and columns apart.

#include <Kokkos_Core.hpp>
#include <Teuchos_Comm.hpp>
#include <Teuchos_RCP.hpp>
#include <Tpetra_Map.hpp>
#include <memory>

/// Resident assembly, operators and solvers for Trilinos.
namespace Hedra {

using Teuchos::RCP;
using Comm = Teuchos::Comm<int>;

using DefaultScalar = Tpetra::Details::DefaultTypes::scalar_type;
using DefaultLocalOrdinal = Tpetra::Map<>::local_ordinal_type;
using DefaultGlobalOrdinal = Tpetra::Map<>::global_ordinal_type;
using DefaultNode = Tpetra::Map<>::node_type;

static_assert(std::is_same_v<DefaultLocalOrdinal, int>, "Hedra needs a Tpetra whose local ordinal is int.");

namespace Detail {

// Tells apart the graphs and meshes of a process, each of which numbers its rows and columns in its own way.
enum class Origin : unsigned { Caller };

KOKKOS_FUNCTION constexpr bool isForeign(Origin index, Origin own) { return index != own && index != Origin::Caller; }

}  // namespace Detail

/// A row's position on this rank. It does not compare with a column or a global index: such code would pass on one
/// rank and fail on two.
struct LocalRow {
  /// One that is made from a position alone is taken on trust, by any graph.
  KOKKOS_FUNCTION constexpr explicit LocalRow(int position = 0, Detail::Origin from = {})
      : value(position), origin(from) {}
  int value;              ///< Indexes the local view of a vector on the row map.
  Detail::Origin origin;  ///< The graph that gave it out. Ghosted and Inserter refuse another's.
};

/// A column's position on this rank. Columns of other ranks come after the owned ones, so read a vector at a column
/// through Ghosted, never through its local view.
struct LocalColumn {
  /// One that is made from a position alone is taken on trust, by any graph.
  KOKKOS_FUNCTION constexpr explicit LocalColumn(int position = 0, Detail::Origin from = {})
      : value(position), origin(from) {}
  int value;              ///< Indexes the local view of a vector on the column map.
  Detail::Origin origin;  ///< The graph or mesh that gave it out. Ghosted and Inserter refuse another's.
};

KOKKOS_FUNCTION constexpr bool operator==(LocalRow a, LocalRow b) { return a.value == b.value; }
KOKKOS_FUNCTION constexpr bool operator!=(LocalRow a, LocalRow b) { return a.value != b.value; }
KOKKOS_FUNCTION constexpr bool operator==(LocalColumn a, LocalColumn b) { return a.value == b.value; }
KOKKOS_FUNCTION constexpr bool operator!=(LocalColumn a, LocalColumn b) { return a.value != b.value; }

/// Whether new values take the place of the old ones or are added to them.
enum class Combine { Replace, Add };

/// A one-dimensional array in the node's device memory.
template <class T, class Node = DefaultNode>
using DeviceArray = Kokkos::View<T*, typename Node::device_type>;

/// A one-dimensional view of device memory that owns nothing.
template <class T, class Node = DefaultNode>
using DeviceSpan = Kokkos::View<T*, typename Node::device_type, Kokkos::MemoryUnmanaged>;

namespace Detail {

// Sole ownership of a type that only the owner's source file defines. The owner moves without declaring how.
template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

template <class T, class... Arguments>
Owned<T> makeOwned(Arguments&&... arguments) {
  return {new T(std::forward<Arguments>(arguments)...), [](T* owned) { delete owned; }};
}

}  // namespace Detail
}  // namespace Hedra
