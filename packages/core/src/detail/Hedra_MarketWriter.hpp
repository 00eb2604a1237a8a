#pragma once
// Matrix Market output, for the io package and for solvers that save a failing system. Values read back exactly.
// Indices are the map's, counted from its least; if those have gaps, rows are numbered in the order of the ranks.

#include <Tpetra_CrsMatrix_fwd.hpp>
#include <Tpetra_MultiVector_fwd.hpp>
#include <string>

namespace Hedra::Detail {

// A file numbers the rows of such a map in the order of the ranks.
template <class Map>
bool hasGaps(const Map& map) {
  return map.getGlobalNumElements() > 0 &&
         static_cast<Tpetra::global_size_t>(map.getMaxAllGlobalIndex() - map.getMinAllGlobalIndex()) + 1 !=
             map.getGlobalNumElements();
}

// Both are collective.
template <class Scalar, class LO, class GO, class Node>
void writeMarket(const std::string& path, const Tpetra::CrsMatrix<Scalar, LO, GO, Node>& A);

template <class Scalar, class LO, class GO, class Node>
void writeMarket(const std::string& path, const Tpetra::MultiVector<Scalar, LO, GO, Node>& X);

}  // namespace Hedra::Detail
