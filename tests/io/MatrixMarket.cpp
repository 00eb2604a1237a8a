#include <sys/resource.h>

#include <Hedra_MatrixMarket.hpp>
#include <csignal>

#include "detail/Hedra_MarketParser.hpp"
#include "support/Testing.hpp"

namespace Support {

const std::string general = "%%MatrixMarket matrix coordinate real general\n";

Sparse parsed(const std::string& content) {
  const TemporaryFile file("input.mtx", content);
  return Sparse::of(*Hedra::readMatrix(file.path(), world()).crsMatrix());
}

HEDRA_TEST(IoMarket, F1AFileAsPeopleSaveItGivesTheCleanFilesMatrix) {
  for (const std::string& content :
       {general + "2 3 3\n1 1 1.0\n1 3 -2.5\n2 2 300\n",
        std::string("\xEF\xBB\xBF%%matrixmarket  MATRIX\tCoordinate Real GENERAL \r\n% a comment\r\n\r\n 2\t3  "
                    "3\r\n\r\n2 2 3.0E+2\r\n1\t1\t1.0D+00\r\n1 3 -2.5\r\n\r\n"),
        std::string("\n%MatrixMarket matrix coordinate double general\r2 3 3\r1 1 1\r1 3 -2.5\r2 2 300"),
        general + "2 3 5\n2 2 100\n1 3 -.25e1 % why\n% more\n1.0e+00 1.0e+00 +1\n2 2 2d2\n2 1 1e-999\n",
        std::string("%%MatrixMarket matrix array real general\n2 3\n1\n0\n0\n300\n-2.5\n0\n")}) {
    EXPECT_TRUE(near(parsed(content), Sparse::dense({{1, 0, -2.5}, {0, 300, 0}}), 0)) << content;
  }
}

HEDRA_TEST(IoMarket, AValueThatTheScalarTypeCannotHoldIsRefused) {
  const TemporaryFile file("large.mtx", general + "2 2 2\n1 1 3e38\n2 2 -1e39\n");
  EXPECT_TRUE(refuses([&] { Hedra::Detail::parseMarket(file.path(), *world(), std::numeric_limits<float>::max(), {}); },
                      {"line 4", "-1e39", "range"}));
  EXPECT_TRUE(near(parsed(file.content()), Sparse::dense({{3e38, 0}, {0, -1e39}}), 0));
}

HEDRA_TEST(IoMarket, F2SymmetryPatternsAndArrays) {
  const std::string banner = "%%MatrixMarket matrix ";
  EXPECT_TRUE(near(parsed(banner + "coordinate real skew-symmetric\n2 2 2\n1 1 0\n2 1 3\n"),
                   Sparse::dense({{0, -3}, {3, 0}}), 0));
  EXPECT_TRUE(
      near(parsed(banner + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"), Sparse::dense({{1, 1}, {1, 0}}), 0));
  EXPECT_TRUE(
      near(parsed(banner + "coordinate integer symmetric\n2 2 1\n1 2 7\n"), Sparse::dense({{0, 7}, {7, 0}}), 0));
  EXPECT_TRUE(near(parsed(banner + "array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n"),
                   Sparse::dense({{1, 2, 3}, {2, 4, 5}, {3, 5, 6}}), 0));
  EXPECT_TRUE(near(parsed(banner + "array real skew-symmetric\n3 3\n1\n2\n3\n"),
                   Sparse::dense({{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}), 0));
  EXPECT_TRUE(near(parsed(general + "0 0 0\n"), Sparse{0, 0}));
}

HEDRA_TEST(IoMarket, F3ABadFileNamesItselfTheLineAndTheCause) {
  const std::string four = "1 1 1\n2 2 1\n3 3 1\n1 2 1\n";
  const std::vector<std::pair<std::string, std::vector<std::string>>> files{
      {"", {"line 1", "empty"}},
      {"3 3 1\n1 1 1\n", {"line 1", "banner"}},
      {general + "% only\n", {"line 2", "cut off"}},
      {general + "3 3 6\n" + four, {"line 6", "4 entries", "promises 6", "cut off"}},
      {general + "3 3 5\n" + four + "2 1", {"line 7", "cut off"}},
      {general + "3 3 3\n" + four, {"4 entries", "promises 3"}},
      {general + "3 3 5\n" + four + "0 1 1\n", {"line 7", "row index is 0", "count from 1"}},
      {general + "3 3 5\n1 4 1\n" + four, {"line 3", "column index is 4", "1 to 3"}},
      {general + "3 3 5\n" + four + "2 1 1,5\n", {"line 7", "\"1,5\"", "point"}},
      {general + "3 3 1\n1 1 1e999\n", {"line 3", "range"}},
      {general + "3 3 1\n1.5 1 1\n", {"line 3", "whole number"}},
      {general + "1000000000000 1000000000000 1\n1 1 1\n", {"line 2", "at most"}},
      {general + "2000000000 2000000000 1\n1 1 1\n", {"line 2", "limit"}},
      {general + "3 3 1000000000000\n1 1 1\n", {"line 2", "1000000000000 entries"}},
      {"%%MatrixMarket matrix array real general\n2 1\n1\n2 3\n", {"line 4", "one value"}},
      {"%%MatrixMarket matrix coordinate complex general\n1 1 1\n1 1 1 0\n", {"line 1", "complex"}},
      {"%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n", {"line 4", "one triangle"}},
      {"%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n1 1 1\n", {"line 3", "must be zero"}},
      {"\x1F\x8B\x08", {"compressed"}}};
  for (auto [content, words] : files) {
    const Hedra::TransferLog log;
    words.emplace_back("input.mtx");
    EXPECT_TRUE(refuses([text = content] { parsed(text); }, words)) << content;
    EXPECT_LT(log.total().allocations.bytes, 10000);
  }
  EXPECT_TRUE(refuses([] { Hedra::readMatrix("missing.mtx", world()); }, {"missing.mtx", "No such file"}));
  EXPECT_TRUE(refuses([] { Hedra::readMatrix(".", world()); }, {"folder"}));
}

HEDRA_TEST(IoMarket, AMutatedFileIsReadOrRefused) {
  const std::vector<std::string> seeds{general + "% c\n4 4 5\n1 1 1.5\n2 2 -2e3\n3 3 1\n4 4 1\n4 1 7\n",
                                       "%%MatrixMarket matrix array real symmetric\n3 3\n1\n2\n3\n4\n5\n6\n"};
  const std::string alphabet("0123456789 \n\r\t-+.eD%x\0\xFF", 23);
  std::mt19937 random(1);
  int read = 0, refused = 0;
  for (int round = 0; round < (ranks() == 1 && !onGpu ? 3000 : 100); ++round) {
    std::string content = seeds[round % 2];
    for (auto edits = 1 + random() % 3; edits > 0 && !content.empty(); --edits) {
      const std::size_t at = (random() % 8 == 0 ? random() : 40 + random() % 45) % content.size();
      const auto kind = random() % 8;
      content.replace(at,
                      kind == 0  ? content.size()
                      : kind < 5 ? 1
                                 : 0,
                      kind < 2    ? 0
                      : kind == 7 ? 1 + random() % 12
                                  : 1,
                      alphabet[random() % alphabet.size()]);
    }
    try {
      const Sparse A = parsed(content);
      EXPECT_TRUE(std::all_of(A.entries.begin(), A.entries.end(), [&](const auto& entry) {
        return entry.first.first < A.rows && entry.first.second < A.columns;
      }));
      ++read;
    } catch (const Hedra::Error& error) {
      EXPECT_NE(std::string(error.what()).find("input.mtx, line "), std::string::npos) << error.what();
      ++refused;
    }
  }
  EXPECT_TRUE(read > 0 && refused > 0);
}

HEDRA_TEST(IoMarket, WhatIsWrittenReadsBackExactly) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    const GO rows = seed == 2 ? 30000 : 40;
    const Sparse entries = Sparse::random(rows, seed == 1 ? 25 : rows, seed);
    const auto map = seed == 0 ? evenMap(rows) : scatteredMap(rows, seed);
    const TemporaryFile file("output.mtx");
    Hedra::writeMatrix(file.path(), entries.fixed(map));
    EXPECT_TRUE(near(Sparse::of(*Hedra::readMatrix(file.path(), world()).crsMatrix()), entries, 0));

    MultiVector X(map, 2);
    Tpetra::deep_copy(*X.getVectorNonConst(1), vectorOf(map, randomValues(rows, seed)));
    Hedra::writeVectors(file.path(), X);
    EXPECT_EQ(gathered(Hedra::readVectors(file.path(), scatteredMap(rows, 9)), 1), randomValues(rows, seed));
    EXPECT_TRUE(refuses([&] { Hedra::readVectors(file.path(), evenMap(7)); }, {text(rows, " by 2"), "7 rows"}));
  }
}

HEDRA_TEST(IoMarket, VectorsReadBackOnMapsWithGapsOrCopiesUnderAnyLocale) {
  struct Grouped : std::numpunct<char> {
    std::string do_grouping() const override { return "\1"; }
  };
  const auto unknown = Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid();
  std::vector<GO> gapped(12);
  for (GO i = 0; i < 12; ++i) gapped[i] = 1000 - 3 * (i * ranks() + rank());
  const std::locale usual = std::locale::global(std::locale(std::locale(), new Grouped));
  for (const auto& map : {Teuchos::rcp(new const Map(unknown, Teuchos::arrayViewFromVector(gapped), 0, world())),
                          Teuchos::rcp(new const Map(12, 1, world(), Tpetra::LocallyReplicated))}) {
    Vector x(map);
    for (int i = 0; i < 12; ++i) x.replaceLocalValue(i, uniform(map->getGlobalElement(i)));
    const TemporaryFile file("vector.mtx");
    Hedra::writeVectors(file.path(), x);
    const MultiVector found = Hedra::readVectors(file.path(), map);
    EXPECT_EQ(found.getMap(), map);
    for (int i = 0; i < 12; ++i) EXPECT_EQ(found.getData(0)[i], uniform(map->getGlobalElement(i)));
  }
  std::locale::global(usual);
}

HEDRA_TEST(IoMarket, AFailedWriteLeavesTheOldFile) {
  const TemporaryFile file("kept.mtx", "precious");
  Vector x(evenMap(100000));
  x.putScalar(1.0 / 3);
  rlimit old{}, small{};
  getrlimit(RLIMIT_FSIZE, &old);
  small = {1000, old.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const testing::AssertionResult refused =
      refuses([&] { Hedra::writeVectors(file.path(), x); }, {"kept.mtx", "cannot write"});
  setrlimit(RLIMIT_FSIZE, &old);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refused);
  EXPECT_EQ(file.content(), "precious");
  EXPECT_TRUE(refuses([&] { Hedra::writeVectors(file.path() + "/inside", x); }, {"cannot write"}));
}

// The norms are SciPy's, of A and of A (1, 2, ...).
HEDRA_TEST(IoMarket, PublicMatricesHaveTheirReferenceNorms) {
  if (dataFolder().empty()) GTEST_SKIP() << "HEDRA_TEST_DATA is not set";
  const std::vector<std::tuple<std::string, double, double>> references{
      {"bcsstk13", 7.5363904735e+12, 3.4352903113e+15}, {"west0067", 1.3121668970e+01, 7.8357936918e+02},
      {"zenios", 9.3146044977e+00, 7.0777483016e+03},   {"jagmesh7", 8.6313382508e+01, 1.4512866222e+05},
      {"lp_afiro", 1.1193477386e+01, 7.2399715723e+02}, {"full_symmetric", 7.5604812501e+01, 3.5027933869e+02},
      {"olm1000", 1.2609422111e+06, 2.5475415262e+07},  {"pts5ldd03", 3.5976881466e+03, 5.5627892860e+04},
      {"plskz362", 8.1523479004e+00, 6.1473969040e+02}, {"Ragusa16", 1.5394804318e+01, 4.0483700424e+02},
      {"bfwa62", 3.0638769340e+01, 5.5485487868e+02},   {"ani4", 6.7649532903e+01, 1.1749624343e+04},
      {"bcsstk01", 7.5218215644e+09, 3.0621394967e+11}};
  for (const auto& [name, frobenius, product] : references) {
    const Hedra::FixedMatrix<> A = Hedra::readMatrix(text(dataFolder(), "/matrices/", name, ".mtx"), world());
    Values ramp(A.getDomainMap()->getGlobalNumElements());
    std::iota(ramp.begin(), ramp.end(), 1);
    const Values y = applied(A, ramp);
    EXPECT_NEAR(A.crsMatrix()->getFrobeniusNorm() / frobenius, 1, 1e-10) << name;
    EXPECT_NEAR(std::sqrt(std::inner_product(y.begin(), y.end(), y.begin(), 0.0)) / product, 1, 1e-10) << name;
  }
  EXPECT_TRUE(refuses([] { Hedra::readMatrix(dataFolder() + "/matrices/young1c.mtx", world()); }, {"complex"}));
}

}  // namespace Support
