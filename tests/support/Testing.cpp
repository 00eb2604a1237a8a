#include "support/Testing.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iomanip>

namespace Support {
namespace {

template <class T>
std::vector<T> fromAllRanks(const Hedra::Comm& comm, const std::vector<T>& mine) {
  std::vector<T> all;
  for (int root = 0; root < comm.getSize(); ++root) {
    std::string bytes(reinterpret_cast<const char*>(mine.data()), mine.size() * sizeof(T));
    Hedra::Detail::broadcast(comm, root, bytes);
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(T))
      std::memcpy(&all.emplace_back(), bytes.data() + at, sizeof(T));
  }
  return all;
}

struct Entry {
  GO row, column;
  double value;
};

}  // namespace

RCP<const Map> evenMap(GO size, const RCP<const Hedra::Comm>& comm) { return Teuchos::rcp(new Map(size, 0, comm)); }

RCP<const Map> scatteredMap(GO size, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<GO> all(size), mine;
  std::iota(all.begin(), all.end(), 0);
  std::shuffle(all.begin(), all.end(), random);
  std::copy_if(all.begin(), all.end(), std::back_inserter(mine),
               [&](GO) { return static_cast<int>(random() % ranks()) == rank(); });
  return Teuchos::rcp(new Map(size, Teuchos::arrayViewFromVector(mine), 0, world()));
}

Values randomValues(std::size_t count, unsigned seed) {
  Values values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = 2 * uniform((std::uint64_t{seed} << 32U) + i) - 1;
  return values;
}

Vector vectorOf(const RCP<const Map>& map, const Values& values) {
  Vector x(map);
  const auto host = x.getLocalViewHost(Tpetra::Access::OverwriteAll);
  for (int i = 0; i < host.extent_int(0); ++i) host(i, 0) = values.at(map->getGlobalElement(i));
  return x;
}

Values gathered(const MultiVector& x, std::size_t column) {
  const auto host = x.getData(column);
  std::vector<Entry> mine(x.getLocalLength());
  for (int i = 0; i < static_cast<int>(mine.size()); ++i) mine[i] = {x.getMap()->getGlobalElement(i), 0, host[i]};
  Values all(x.getGlobalLength());
  for (const Entry& entry : fromAllRanks(*x.getMap()->getComm(), mine)) all.at(entry.row) = entry.value;
  return all;
}

Sparse Sparse::dense(const std::vector<Values>& rows) {
  Sparse A{static_cast<GO>(rows.size()), static_cast<GO>(rows[0].size())};
  for (GO k = 0; k < A.rows * A.columns; ++k) {
    if (const double value = rows[k / A.columns][k % A.columns]; value != 0)
      A.entries[{k / A.columns, k % A.columns}] = value;
  }
  return A;
}

Sparse Sparse::tridiagonal(GO size) {
  Sparse A{size, size};
  for (GO i = 0; i < size; ++i) {
    for (GO j = std::max<GO>(i - 1, 0); j < std::min(i + 2, size); ++j) A.entries[{i, j}] = i == j ? 2 : -1;
  }
  return A;
}

Sparse Sparse::diffusion(GO side, double convection) {
  Sparse A{side * side, side * side};
  for (GO i = 0; i < A.rows; ++i) {
    A.entries[{i, i}] = 4 + uniform(i);
    if (i % side > 0) A.entries[{i, i - 1}] = -1 - convection, A.entries[{i - 1, i}] = -1 + convection;
    if (i >= side) A.entries[{i, i - side}] = A.entries[{i - side, i}] = -1;
  }
  return A;
}

Sparse Sparse::random(GO rows, GO columns, unsigned seed, bool full) {
  std::mt19937 random(seed);
  const auto value = [&] { return std::uniform_real_distribution<double>(-1, 1)(random); };
  Sparse A{rows, columns};
  for (GO i = 0; i < rows; ++i) {
    for (auto k = random() % 4 == 0 ? 0 : random() % 12; k > 0; --k)
      A.entries[{i, static_cast<GO>(random() % columns)}] = value();
    if (full && i % 5 != 0) A.entries[{i, columns / 3}] = value();
  }
  for (GO j = 0; full && j < columns; ++j) A.entries[{rows / 2, j}] = value();
  return A;
}

Sparse Sparse::of(const Tpetra::CrsMatrix<>& A) {
  std::vector<Entry> mine;
  for (int r = 0; r < Hedra::Detail::localSize(*A.getRowMap()); ++r) {
    Tpetra::CrsMatrix<>::local_inds_host_view_type columns;
    Tpetra::CrsMatrix<>::values_host_view_type values;
    A.getLocalRowView(r, columns, values);
    for (std::size_t k = 0; k < columns.size(); ++k)
      mine.push_back({A.getRowMap()->getGlobalElement(r), A.getColMap()->getGlobalElement(columns(k)), values(k)});
  }
  Sparse all{static_cast<GO>(A.getRangeMap()->getGlobalNumElements()),
             static_cast<GO>(A.getDomainMap()->getGlobalNumElements())};
  for (const Entry& entry : fromAllRanks(*A.getComm(), mine)) all.entries[{entry.row, entry.column}] += entry.value;
  return all;
}

Values Sparse::times(const Values& x, bool transposed) const {
  Values y(transposed ? columns : rows);
  for (const auto& [at, value] : entries)
    y[transposed ? at.second : at.first] += value * x[transposed ? at.first : at.second];
  return y;
}

double Sparse::at(GO row, GO column) const {
  const auto found = entries.find({row, column});
  return found == entries.end() ? 0 : found->second;
}

Values Sparse::diagonal() const {
  Values d(rows);
  for (GO i = 0; i < rows; ++i) d[i] = at(i, i);
  return d;
}

RCP<Tpetra::CrsMatrix<>> Sparse::stock(const RCP<const Map>& rowMap, const RCP<const Map>& domainMap) const {
  std::vector<std::size_t> lengths(Hedra::Detail::localSize(*rowMap));
  for (const auto& entry : entries) {
    if (const int r = rowMap->getLocalElement(entry.first.first); r >= 0) ++lengths[r];
  }
  auto A = Teuchos::rcp(new Tpetra::CrsMatrix<>(rowMap, Teuchos::arrayViewFromVector(std::as_const(lengths))));
  for (const auto& [at, value] : entries) {
    if (rowMap->getLocalElement(at.first) >= 0) A->insertGlobalValues(at.first, 1, &value, &at.second);
  }
  A->fillComplete(domainMap.is_null() ? rowMap : domainMap, rowMap);
  return A;
}

Hedra::FixedMatrix<> Sparse::fixed(const RCP<const Map>& rowMap) const {
  const auto from =
      stock(rowMap.is_null() ? evenMap(rows) : rowMap, rows == columns ? Teuchos::null : evenMap(columns));
  Hedra::FixedMatrix<> A(from->getCrsGraph());
  const auto local = from->getLocalMatrixDevice();
  A.fillRows(
      "copy", KOKKOS_LAMBDA(Hedra::Row<> row) {
        for (int k = 0; k < row.size(); ++k) row[k] = local.rowConst(row.index().value).value(k);
      });
  Kokkos::fence();
  return A;
}

testing::AssertionResult near(const Values& found, const Values& expected, double tolerance) {
  if (found.size() != expected.size())
    return testing::AssertionFailure() << found.size() << " values, not " << expected.size();
  double size = 0;
  for (const double value : expected) size = std::max(size, std::abs(value));
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(std::abs(found[i] - expected[i]) <= tolerance * (size > 0 ? size : 1))) {
      return testing::AssertionFailure() << text(std::setprecision(17), "value ", i, " is ", found[i], ", not ",
                                                 expected[i]);
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult near(const MultiVector& found, const Values& expected, double tolerance) {
  return near(gathered(found), expected, tolerance);
}

testing::AssertionResult near(const Sparse& found, const Sparse& expected, double tolerance) {
  Values a{static_cast<double>(found.rows - expected.rows), static_cast<double>(found.columns - expected.columns)},
      b{0, 0};
  for (const Sparse* either : {&found, &expected}) {
    for (const auto& entry : either->entries) {
      a.push_back(found.at(entry.first.first, entry.first.second));
      b.push_back(expected.at(entry.first.first, entry.first.second));
    }
  }
  return near(a, b, tolerance);
}

Values applied(const Tpetra::Operator<>& A, const Values& x) {
  Vector y(A.getRangeMap());
  y.putScalar(notANumber);
  A.apply(vectorOf(A.getDomainMap(), x), y);
  return gathered(y);
}

testing::AssertionResult actsLike(const Tpetra::Operator<>& A, const Sparse& expected, double tolerance) {
  Values found, wanted;
  for (const bool transposed : {false, true}) {
    for (const auto& [alpha, beta, count] : {std::tuple{1.0, 0.0, 1}, {-1.5, 0.25, 1}, {2.0, 0.0, 3}, {0.5, -1.0, 3}}) {
      if (transposed && !A.hasTransposeApply()) continue;
      MultiVector X(transposed ? A.getRangeMap() : A.getDomainMap(), count),
          Y(transposed ? A.getDomainMap() : A.getRangeMap(), count);
      for (int j = 0; j < count; ++j) {
        const Values x = randomValues(X.getGlobalLength(), j), y = randomValues(Y.getGlobalLength(), 10 + j),
                     product = expected.times(x, transposed);
        Tpetra::deep_copy(*X.getVectorNonConst(j), vectorOf(X.getMap(), x));
        Tpetra::deep_copy(*Y.getVectorNonConst(j), vectorOf(Y.getMap(), y));
        for (std::size_t i = 0; i < y.size(); ++i) wanted.push_back(alpha * product[i] + beta * y[i]);
      }
      if (beta == 0) Y.putScalar(notANumber);
      A.apply(X, Y, transposed ? Teuchos::TRANS : Teuchos::NO_TRANS, alpha, beta);
      for (int j = 0; j < count; ++j) {
        for (const double value : gathered(Y, j)) found.push_back(value);
      }
    }
  }
  return near(found, wanted, tolerance);
}

testing::AssertionResult refuses(const std::function<void()>& work, const std::vector<std::string>& words) {
  try {
    work();
  } catch (const Hedra::Error& error) {
    for (const std::string& word : words) {
      if (std::string(error.what()).find(word) == std::string::npos)
        return testing::AssertionFailure() << "\"" << word << "\" is not in: " << error.what();
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "there was no error";
}

void expectResident(const std::function<void()>& round, int repeats) {
  round();
  try {
    const Hedra::ResidentScope scope("a later round", world());
    for (int repeat = 0; repeat < repeats; ++repeat) round();
  } catch (const Hedra::Error& error) {
    ADD_FAILURE() << error.what();
  }
}

TemporaryFile::TemporaryFile(const std::string& name, const std::optional<std::string>& content)
    : path_(std::filesystem::temp_directory_path() / text("hedra-test-", getpid(), "-", name)) {
  if (rank() == 0 && content) std::ofstream(path_, std::ios::binary) << *content;
  Hedra::Detail::broadcast(*world(), 0, path_);
}

TemporaryFile::~TemporaryFile() {
  world()->barrier();
  std::error_code ignored;
  if (rank() == 0) std::filesystem::remove(path_, ignored);
}

std::string TemporaryFile::content() const { return text(std::ifstream(path_, std::ios::binary).rdbuf()); }

std::string dataFolder() {
  const char* folder = std::getenv("HEDRA_TEST_DATA");
  return folder != nullptr && std::filesystem::exists(std::filesystem::path(folder) / "matrices") ? folder : "";
}

#ifdef KOKKOS_ENABLE_CUDA
OtherInstance::OtherInstance() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  exec = Kokkos::Cuda(stream);
}
OtherInstance::~OtherInstance() {
  const cudaStream_t stream = exec.cuda_stream();
  Kokkos::fence();
  exec = Kokkos::Cuda();
  cudaStreamDestroy(stream);
}
#else
OtherInstance::OtherInstance() = default;
OtherInstance::~OtherInstance() = default;
#endif

}  // namespace Support
