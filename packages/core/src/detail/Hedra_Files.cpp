#include "detail/Hedra_Files.hpp"

#include <cstring>
#include <iomanip>
#include <optional>
#include <random>

#include "detail/Hedra_Collective.hpp"

namespace Hedra::Detail {

std::ifstream openText(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw Error(text(path, ": cannot open it: ", std::strerror(errno), "."));
  if (std::filesystem::is_directory(path)) throw Error(text(path, ": it is a folder, not a file."));
  switch (in.peek()) {
    case 0xEF: in.ignore(3); break;
    case 0xFF:
    case 0xFE:
    case 0x00: throw Error(text(path, ", line 1: the file is in UTF-16, or is not text. Save it as UTF-8."));
    case 0x1F: throw Error(text(path, ", line 1: the file is compressed. Unpack it first."));
    default: in.clear();
  }
  return in;
}

std::string jsonString(const std::string& words) {
  std::string quoted = "\"";
  for (const char c : words) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c >= 0 && c < ' ' ? text("\\u", std::hex, std::setw(4), std::setfill('0'), static_cast<int>(c))
                                : std::string(1, c);
  }
  return quoted + '"';
}

std::filesystem::path fileBehind(const std::string& path) {
  namespace fs = std::filesystem;
  constexpr int mostLinks = 40;
  std::error_code ignored;
  fs::path file = fs::absolute(path, ignored);
  for (int links = 0; links < mostLinks && fs::is_symlink(file, ignored); ++links)
    file = file.parent_path() / fs::read_symlink(file);
  const fs::path resolved = fs::weakly_canonical(file, ignored);
  return resolved.empty() ? file : resolved;
}

void requireWritable(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_other(path, ignored)) const ReplacingFile trial(path);
}

ReplacingFile::ReplacingFile(const std::string& path) : name_(path), target_(path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::file_status status = fs::status(target_, ignored);
  if (fs::is_directory(status)) fail("it is a folder");
  if (!fs::is_other(status)) target_ = fileBehind(path);
  for (const char* stream : {"/dev/stdout", "/dev/stderr"}) {
    if (fs::is_regular_file(status) && fs::equivalent(target_, stream, ignored))
      fail("the program's own output goes to that file, and would be lost");
  }
  if (!fs::is_other(status)) partial_ = text(target_.string(), ".partial-", std::hex, std::random_device()());
  stream_.imbue(std::locale::classic());
  stream_.open(partial_.empty() ? target_ : partial_, std::ios::binary);
  if (!stream_) fail(std::strerror(errno));
  if (fs::is_regular_file(status)) fs::permissions(partial_, status.permissions(), ignored);
}

ReplacingFile::~ReplacingFile() {
  std::error_code ignored;
  if (!partial_.empty()) std::filesystem::remove(partial_, ignored);
}

void ReplacingFile::commit() {
  stream_.close();
  if (!stream_) fail(std::strerror(errno));
  std::error_code problem;
  if (!partial_.empty()) std::filesystem::rename(partial_, target_, problem);
  if (problem) fail(problem.message());
}

void ReplacingFile::fail(const std::string& cause) const {
  throw Error(text(name_, ": cannot write it: ", cause, "."));
}

namespace {

constexpr int textTag = 1;

// Passes this rank's items of a section on in pieces, and then an empty piece.
template <class Take>
void inPieces(const ItemWriter& item, int section, const Take& take) {
  constexpr std::size_t pieceBytes = 1U << 20U;
  std::string piece;
  std::size_t i = 0;
  for (bool more = true; more; piece.clear()) {
    while (more && piece.size() < pieceBytes) more = item(section, i++, piece);
    if (!piece.empty()) take(piece);
  }
  take(piece);
}

void copyFromRank(MPI_Comm comm, int rank, std::ostream& out) {
  std::string piece;
  do {
    MPI_Status status;
    int length = 0;
    MPI_Probe(rank, textTag, comm, &status);
    MPI_Get_count(&status, MPI_CHAR, &length);
    piece.resize(length);
    MPI_Recv(piece.data(), length, MPI_CHAR, rank, textTag, comm, MPI_STATUS_IGNORE);
    out << piece;
  } while (!piece.empty());
}

}  // namespace

void writeInRankOrder(const Comm& comm, const std::string& path, const std::string& header, int sections,
                      const ItemWriter& item) {
  MPI_Comm raw = privateComm(comm);
  std::optional<ReplacingFile> file;
  together(comm, [&] {
    if (comm.getRank() == 0) file.emplace(path).stream() << header;
  });
  for (int section = 0; section < sections; ++section) {
    inPieces(item, section, [&](const std::string& piece) {
      if (file) {
        file->stream() << piece;
      } else {
        MPI_Ssend(piece.data(), static_cast<int>(piece.size()), MPI_CHAR, 0, textTag, raw);
      }
    });
    for (int rank = 1; file && rank < comm.getSize(); ++rank) copyFromRank(raw, rank, file->stream());
  }
  together(comm, [&] {
    if (file) file->commit();
  });
}

}  // namespace Hedra::Detail
