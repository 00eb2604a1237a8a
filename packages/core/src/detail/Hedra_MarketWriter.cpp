#include "detail/Hedra_MarketWriter.hpp"

#include <charconv>

#include "detail/Hedra_CrsRows.hpp"
#include "detail/Hedra_Files.hpp"
#include "detail/Hedra_Instantiate.hpp"
#include "detail/Hedra_Owners.hpp"

namespace Hedra::Detail {
namespace {

template <class Number>
void append(std::string& out, Number number, char after) {
  std::array<char, 40> digits{};
  out.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr) += after;
}

// The numbers in the file, from 1, of the indices of `part`, which are all in `whole`.
template <class LO, class GO, class Node>
std::vector<GO> fileNumbers(const Tpetra::Map<LO, GO, Node>& part, const Tpetra::Map<LO, GO, Node>& whole) {
  std::vector<GO> numbers = Owners<LO, GO, Node>::indicesOf(part);
  if (!hasGaps(whole)) {
    for (GO& number : numbers) number += 1 - whole.getMinAllGlobalIndex();
    return numbers;
  }
  const Comm& comm = *whole.getComm();
  const GO mine = localSize(whole);
  std::vector<GO> firsts(comm.getSize());
  Teuchos::gatherAll(comm, 1, &mine, comm.getSize(), firsts.data());
  std::exclusive_scan(firsts.begin(), firsts.end(), firsts.begin(), GO{1});
  const std::vector<Place> places = Owners<LO, GO, Node>::find(whole, numbers, "index", "the matrix's map");
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = firsts[places[i].rank] + places[i].position;
  return numbers;
}

}  // namespace

template <class Scalar, class LO, class GO, class Node>
void writeMarket(const std::string& path, const Tpetra::CrsMatrix<Scalar, LO, GO, Node>& A) {
  if (!A.isFillComplete()) throw Error(text(path, ": a matrix is written after its fillComplete()."));
  const std::vector<GO> rows = fileNumbers(*A.getRowMap(), *A.getRangeMap()),
                        columns = fileNumbers(*A.getColMap(), *A.getDomainMap());
  const std::size_t entries = A.getCrsGraph()->getLocalGraphDevice().entries.size();
  const std::vector<Scalar> values =
      toHost(DeviceSpan<const Scalar, Node>(CrsRows<Scalar, LO, GO, Node>(A).values, entries));
  const auto graph = A.getCrsGraph()->getLocalGraphHost();
  const std::string header =
      text("%%MatrixMarket matrix coordinate real general\n", A.getRangeMap()->getGlobalNumElements(), " ",
           A.getDomainMap()->getGlobalNumElements(), " ", reduced(*A.getComm(), Teuchos::REDUCE_SUM, entries), "\n");
  writeInRankOrder(*A.getComm(), path, header, 1, [&](int, std::size_t r, std::string& out) {
    if (r == rows.size()) return false;
    for (std::size_t k = graph.row_map(r); k < graph.row_map(r + 1); ++k) {
      append(out, rows[r], ' ');
      append(out, columns[graph.entries(k)], ' ');
      append(out, values[k], '\n');
    }
    return true;
  });
}

template <class Scalar, class LO, class GO, class Node>
void writeMarket(const std::string& path, const Tpetra::MultiVector<Scalar, LO, GO, Node>& X) {
  using MultiVector = Tpetra::MultiVector<Scalar, LO, GO, Node>;
  const auto& map = *X.getMap();
  const Comm& comm = *map.getComm();
  if (!map.isContiguous() && !hasGaps(map)) {
    const auto ordered = Teuchos::rcp(
        new Tpetra::Map<LO, GO, Node>(map.getGlobalNumElements(), map.getMinAllGlobalIndex(), map.getComm()));
    MultiVector copy(ordered, X.getNumVectors());
    copy.doImport(X, Tpetra::Import<LO, GO, Node>(X.getMap(), ordered), Tpetra::INSERT);
    return writeMarket(path, copy);
  }
  const int length = map.isDistributed() || comm.getRank() == 0 ? lengthOf(X) : 0;
  const std::string header =
      text("%%MatrixMarket matrix array real general\n", map.getGlobalNumElements(), " ", X.getNumVectors(), "\n");
  std::vector<Scalar> values;
  writeInRankOrder(comm, path, header, static_cast<int>(X.getNumVectors()),
                   [&](int j, std::size_t i, std::string& out) {
                     if (i == 0) values = toHost(DeviceSpan<const Scalar, Node>(readable(X, j), length));
                     if (i < values.size()) append(out, values[i], '\n');
                     return i + 1 < values.size();
                   });
}

#define HEDRA_INSTANCE(S, LO, GO, N)                                                     \
  template void writeMarket(const std::string&, const Tpetra::CrsMatrix<S, LO, GO, N>&); \
  template void writeMarket(const std::string&, const Tpetra::MultiVector<S, LO, GO, N>&);
HEDRA_INSTANTIATE_SLGN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
