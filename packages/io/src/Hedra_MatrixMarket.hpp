#pragma once
/// \file
/// Matrix Market files: real, integer or pattern; coordinate or array; general, symmetric or skew-symmetric.
/// All calls are collective. A bad file is an Error on all ranks that names the file, the line and the cause.

#include <functional>

#include "Hedra_FixedMatrix.hpp"
#include "detail/Hedra_MarketWriter.hpp"

namespace Hedra {

/// Hears, on rank 0, the share of its part of a file that it has read.
using ReadProgress = std::function<void(double share)>;

/// Reads a matrix, with rows and columns spread evenly over the ranks and counted from 0. Each rank parses its own part
/// of the file, and none holds the whole. Repeated entries are summed.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
FixedMatrix<Scalar, LO, GO, Node> readMatrix(const std::string& path, const RCP<const Comm>& comm,
                                             const ReadProgress& progress = {});

/// Reads a file's columns as vectors on a map, whose least index is the file's row 1. If the map's indices have gaps,
/// rows are in the order of the ranks.
template <class Scalar = DefaultScalar, class LO, class GO, class Node>
Tpetra::MultiVector<Scalar, LO, GO, Node> readVectors(const std::string& path,
                                                      const RCP<const Tpetra::Map<LO, GO, Node>>& map);

/// Writes a matrix in coordinate format, so that its values read back exactly. A file that exists is replaced only once
/// the new one is complete. If the map's indices have gaps, rows are numbered in the order of the ranks.
template <class Scalar, class LO, class GO, class Node>
void writeMatrix(const std::string& path, const Tpetra::CrsMatrix<Scalar, LO, GO, Node>& A) {
  Detail::writeMarket(path, A);
}

/// The same.
template <class Scalar, class LO, class GO, class Node>
void writeMatrix(const std::string& path, const FixedMatrix<Scalar, LO, GO, Node>& A) {
  Detail::writeMarket(path, *A.crsMatrix());
}

/// The same for vectors, in array format.
template <class Scalar, class LO, class GO, class Node>
void writeVectors(const std::string& path, const Tpetra::MultiVector<Scalar, LO, GO, Node>& X) {
  Detail::writeMarket(path, X);
}

}  // namespace Hedra
