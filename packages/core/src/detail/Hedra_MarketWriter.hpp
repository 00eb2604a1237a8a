#pragma once
// Matrix Market output, for the io package and for solvers that save a failing system. Values read back exactly.
// Indices are the map's, counted from its least; if those have gaps, rows are numbered in the order of the ranks.

#include <Tpetra_CrsMatrix_fwd.hpp>
#include <Tpetra_MultiVector_fwd.hpp>
#include <string>

namespace Hedra::Detail {

// Both are collective.
template <class Scalar, class LO, class GO, class Node>
void writeMarket(const std::string& path, const Tpetra::CrsMatrix<Scalar, LO, GO, Node>& A);

template <class Scalar, class LO, class GO, class Node>
void writeMarket(const std::string& path, const Tpetra::MultiVector<Scalar, LO, GO, Node>& X);

}  // namespace Hedra::Detail
