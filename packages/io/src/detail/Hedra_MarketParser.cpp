#include "detail/Hedra_MarketParser.hpp"

#include <charconv>
#include <iomanip>

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Files.hpp"
#include "detail/Hedra_Keys.hpp"
#include "detail/Hedra_LineReader.hpp"

namespace Hedra::Detail {
namespace {

enum class Symmetry { General, Symmetric, Skew };

struct Header {
  bool array, pattern;
  Symmetry symmetry;
  char terminator;
  std::int64_t rows, columns, entries;
  std::int64_t sizeLine, bodyOffset;
  std::int64_t fileBytes;  // negative for a pipe, which rank 0 reads alone
};

std::string shown(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string printable = "\"";
  bool replaced = false;
  for (const char c : word.substr(0, longest)) {
    const bool plain = c >= ' ' && c <= '~', space = c == '\t' || c == '\r';
    printable += plain ? c : space ? ' ' : '?';
    replaced = replaced || !(plain || space);
  }
  return printable + (word.size() > longest ? "...\"" : "\"") +
         (replaced ? " (? is a byte that is not plain ASCII)" : "");
}

[[noreturn]] void refuseNumber(std::string_view word, const char* wanted) {
  const bool punctuated = word.find_first_of(",;") != std::string_view::npos;
  throw Error(text(shown(word), " is not ", wanted, ".",
                   punctuated ? " Separate numbers with spaces, and write decimals with a point." : ""));
}

// Some programs write indices as 1.000000e+00.
std::int64_t wholeNumber(std::string_view word) {
  std::int64_t whole = 0;
  const auto [stop, problem] = std::from_chars(word.data(), word.data() + word.size(), whole);
  if (problem == std::errc() && stop == word.data() + word.size()) return whole;
  const std::optional<double> number = parseNumber(word);
  if (!number || !(std::abs(*number) < 0x1p53) || *number != std::floor(*number))
    refuseNumber(word, "a whole number below 2^53");
  return static_cast<std::int64_t>(*number);
}

double realNumber(std::string_view word, double largest) {
  const std::optional<double> number = parseNumber(word);
  if (!number) refuseNumber(word, "a number");
  if (std::abs(*number) > largest && word.find_first_of("iI") == std::string_view::npos)
    refuseNumber(word, text("within the range of the scalar type, which ends at ", largest).c_str());
  return *number;
}

void parseBanner(std::string_view line, Header& header) {
  const Words words(line.substr(std::min(line.find_first_not_of("% \t\r\n"), line.size())));
  const auto word = [&](int w) { return normalised(words.of[w]); };
  const auto refuse = [&](int w, const char* choices) {
    throw Error(text("the banner says ", shown(words.of[w]), " where it needs ", choices, "."));
  };
  if (word(0) != "matrixmarket") {
    throw Error(
        text("a Matrix Market file starts with a banner such as \"%%MatrixMarket matrix coordinate real general\", but "
             "this one starts with ",
             shown(line), "."));
  }
  if (words.count != 5) {
    throw Error(text("the banner needs 5 words, as in \"%%MatrixMarket matrix coordinate real general\", but has ",
                     words.count, "."));
  }
  if (word(1) != "matrix") refuse(1, "matrix");
  if (word(2) != "coordinate" && word(2) != "array") refuse(2, "coordinate or array");
  if (word(3) == "complex") throw Error("the file is complex, but Hedra works on real numbers only.");
  header.array = word(2) == "array";
  header.pattern = word(3) == "pattern" && !header.array;
  if (word(3) != "real" && word(3) != "double" && word(3) != "integer" && !header.pattern)
    refuse(3, header.array ? "real or integer" : "real, integer or pattern");
  if (word(4) == "symmetric" || word(4) == "hermitian") header.symmetry = Symmetry::Symmetric;
  if (word(4) == "skewsymmetric") header.symmetry = Symmetry::Skew;
  if (word(4) != "general" && header.symmetry == Symmetry::General) refuse(4, "general, symmetric or skew-symmetric");
}

void parseSizes(const Words& words, Header& header, int ranks) {
  if (words.count != (header.array ? 2U : 3U)) {
    if (words.count == 1) wholeNumber(words.of[0]);
    throw Error(text("the size line needs ", header.array ? "rows and columns" : "rows, columns and entries",
                     ", but has ", words.count, " word(s)."));
  }
  const std::int64_t rows = header.rows = wholeNumber(words.of[0]), columns = header.columns = wholeNumber(words.of[1]);
  const std::int64_t most = std::int64_t{INT_MAX - 1} * ranks, longer = std::max(rows, columns);
  if (std::min(rows, columns) < 0) throw Error("the size line has a negative size.");
  if (longer > most)
    throw Error(text("the size line says ", rows, " by ", columns, ", but ", ranks, " rank(s) hold at most ", most,
                     " rows or columns."));
  if (header.symmetry != Symmetry::General && rows != columns)
    throw Error(text("a symmetric matrix must be square, but this one is ", rows, " by ", columns, "."));

  const auto n = static_cast<double>(rows);
  const double entries = !header.array ? static_cast<double>(wholeNumber(words.of[2]))
                         : header.symmetry == Symmetry::General
                             ? n * static_cast<double>(columns)
                             : n * (header.symmetry == Symmetry::Skew ? n - 1 : n + 1) / 2;
  if (entries < 0) throw Error("the size line has a negative number of entries.");
  if (entries > static_cast<double>(header.fileBytes >= 0 ? std::min(header.fileBytes, most) : most)) {
    throw Error(text("the size line promises ", std::fixed, std::setprecision(0), entries, " entries, more than ",
                     entries > static_cast<double>(most)
                         ? text(ranks, " rank(s) hold.")
                         : "the file has bytes. It is cut off, or that line is wrong."));
  }
  header.entries = static_cast<std::int64_t>(entries);
  // Memory goes with the sizes, so a small file must not ask for much of it.
  if (longer > 1000000 + 100 * header.entries) {
    throw Error(text("the size line says ", rows, " by ", columns, " with only ", header.entries,
                     " entries. The limit is a million rows or columns, and 100 more for each entry."));
  }
}

Header parseHeader(LineReader& lines, std::int64_t fileBytes, int ranks) {
  Header header{};
  header.fileBytes = fileBytes;
  header.terminator = lines.terminator();
  std::optional<std::string_view> line = lines.next();
  while (line && line->find_first_not_of(" \t\r\n") == std::string_view::npos) line = lines.next();
  if (!line) throw Error("the file is empty.");
  parseBanner(*line, header);
  do {
    line = lines.next();
    if (!line) throw Error("the file ends before its size line; it is cut off.");
  } while (Words(*line).count == 0);
  parseSizes(Words(*line), header, ranks);
  header.sizeLine = lines.lines();
  header.bodyOffset = lines.offset();
  return header;
}

// A rank's lines of the body. An array's entries have no indices yet.
struct Body {
  void add(const Words& words, const Header& header) {
    const std::size_t wanted = header.array ? 1 : header.pattern ? 2 : 3;
    if (words.count != wanted) {
      if (words.count == 1) wholeNumber(words.of[0]);
      throw Error(text("an entry needs ",
                       header.array     ? "one value"
                       : header.pattern ? "a row and a column"
                                        : "a row, a column and a value",
                       ", but this line has ", words.count, " word(s).",
                       words.count < wanted ? " Is the file cut off?" : ""));
    }
    if (header.array) return entries.push_back({0, 0, realNumber(words.of[0], largest)});
    const std::int64_t row = index(words.of[0], "row", header.rows),
                       column = index(words.of[1], "column", header.columns);
    const double value = header.pattern ? 1 : realNumber(words.of[2], largest);
    if (header.symmetry == Symmetry::Skew && row == column && value != 0)
      throw Error("the diagonal of a skew-symmetric matrix must be zero.");
    if (row < column && firstAbove == 0) firstAbove = lines;
    anyBelow = anyBelow || row > column;
    entries.push_back({row, column, value});
  }

  static std::int64_t index(std::string_view word, const char* kind, std::int64_t size) {
    const std::int64_t index = wholeNumber(word);
    if (index < 1 || index > size) {
      throw Error(text("the ", kind, " index is ", index, ", but must be from 1 to ", size,
                       index == 0 ? ": indices count from 1." : "."));
    }
    return index - 1;
  }

  double largest;
  std::vector<MarketEntry> entries = {};
  std::int64_t lines = 0, firstAbove = 0;
  bool anyBelow = false;
};

// Gives an array's entries their indices; this rank's first is the file's number `first`.
void placeArrayEntries(const Header& header, std::int64_t first, std::vector<MarketEntry>& entries) {
  const auto top = [&](std::int64_t column) {
    return header.symmetry == Symmetry::General ? 0 : header.symmetry == Symmetry::Skew ? column + 1 : column;
  };
  std::int64_t row = top(0) + first, column = 0;
  for (MarketEntry& entry : entries) {
    while (row >= header.rows) row += top(++column) - header.rows;
    entry = {row++, column, entry.value};
  }
}

void mirror(Symmetry symmetry, std::vector<MarketEntry>& entries) {
  const std::size_t given = entries.size();
  entries.reserve(2 * given);
  for (std::size_t k = 0; k < given; ++k) {
    const auto [row, column, value] = entries[k];
    if (row != column) entries.push_back({column, row, symmetry == Symmetry::Skew ? -value : value});
  }
}

std::int64_t sumBefore(const Comm& comm, std::int64_t mine) {
  std::int64_t through = 0;
  Teuchos::scan(comm, Teuchos::REDUCE_SUM, mine, Teuchos::outArg(through));
  return through - mine;
}

class MarketFile {
 public:
  MarketFile(const std::string& path, const Comm& comm) : path_(path), comm_(comm) {
    together(comm, [&] {
      if (comm.getRank() == 0) readHeader();
    });
    Teuchos::broadcast(comm, 0, static_cast<int>(sizeof header_), reinterpret_cast<char*>(&header_));
    together(comm, [&] {
      if (comm.getRank() == 0 || header_.fileBytes < 0) return;
      // A line belongs to the rank in whose bytes it starts.
      in_ = openText(path);
      in_.seekg(boundary(comm.getRank()) - 1);
      lines_.emplace(in_, boundary(comm.getRank()) - 1, header_.terminator);
    });
  }

  MarketContent read(double largest, const std::function<void(double)>& progress) {
    Body body{largest};
    std::string cause;
    try {
      if (lines_) readBody(body, progress);
    } catch (const std::exception& error) {
      cause = error.what();
    }
    const std::int64_t before = header_.sizeLine + sumBefore(comm_, body.lines),
                       count = static_cast<std::int64_t>(body.entries.size());
    raiseTogether(comm_, cause.empty() ? "" : at(before + body.lines, cause));

    const std::int64_t found = reduced(comm_, Teuchos::REDUCE_SUM, count);
    if (found != header_.entries) {
      throw Error(
          at(header_.sizeLine + reduced(comm_, Teuchos::REDUCE_SUM, body.lines),
             text("the file ends after ", found, " entries, but its size line (line ", header_.sizeLine, ") promises ",
                  header_.entries,
                  found < header_.entries ? ". It is cut off." : ". Correct that line, or remove the extra entries.")));
    }
    if (header_.symmetry != Symmetry::General && onAnyRank(comm_, body.anyBelow)) {
      raiseTogether(comm_,
                    body.firstAbove == 0
                        ? ""
                        : at(before + body.firstAbove,
                             "this entry is above the diagonal and others are below it, but the banner says that "
                             "the file holds one triangle. If it holds both, make the banner say \"general\"."));
    }
    if (header_.array) placeArrayEntries(header_, sumBefore(comm_, count), body.entries);
    if (header_.symmetry != Symmetry::General) mirror(header_.symmetry, body.entries);
    return {header_.rows, header_.columns, std::move(body.entries)};
  }

 private:
  std::string at(std::int64_t line, const std::string& cause) const {
    return text(path_, ", line ", std::max<std::int64_t>(line, 1), ": ", cause);
  }

  std::int64_t boundary(int rank) const {
    if (header_.fileBytes < 0 || rank == comm_.getSize()) return INT64_MAX;
    return header_.bodyOffset + (header_.fileBytes - header_.bodyOffset) / comm_.getSize() * rank;
  }

  void readHeader() {
    in_ = openText(path_);
    const bool regular = std::filesystem::is_regular_file(path_);
    try {
      lines_.emplace(in_, regular ? static_cast<std::int64_t>(in_.tellg()) : 0);
      header_ = parseHeader(*lines_, regular ? static_cast<std::int64_t>(std::filesystem::file_size(path_)) : -1,
                            comm_.getSize());
    } catch (const Error& error) {
      throw Error(at(lines_ ? lines_->lines() : 1, error.what()));
    }
  }

  void readBody(Body& body, const std::function<void(double)>& progress) {
    constexpr std::int64_t linesBetweenReports = 1 << 18;
    if (comm_.getRank() > 0) lines_->next();
    const std::int64_t end = boundary(comm_.getRank() + 1), share = header_.entries / comm_.getSize() + 1;
    if (header_.fileBytes >= 0) body.entries.reserve(std::min(share + share / 8, header_.fileBytes / 4));
    while (lines_->offset() < end) {
      ++body.lines;
      const std::optional<std::string_view> line = lines_->next();
      if (!line) {
        --body.lines;
        return;
      }
      if (const Words words(*line); words.count > 0) body.add(words, header_);
      if (progress && comm_.getRank() == 0 && body.lines % linesBetweenReports == 0) {
        progress(std::min(1.0, static_cast<double>(body.entries.size()) / static_cast<double>(share)));
      }
    }
  }

  std::string path_;
  const Comm& comm_;
  std::ifstream in_;
  std::optional<LineReader> lines_;
  Header header_{};
};

}  // namespace

MarketContent parseMarket(const std::string& path, const Comm& comm, double largest,
                          const std::function<void(double)>& progress) {
  return MarketFile(path, comm).read(largest, progress);
}

}  // namespace Hedra::Detail
