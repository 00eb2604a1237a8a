#pragma once
// Opening text files, and writing files so that a failure leaves what was there.

#include <filesystem>
#include <fstream>
#include <functional>

#include "Hedra_Types.hpp"

namespace Hedra::Detail {

// Positioned after a UTF-8 byte-order mark. Throws, with the cause, if the file cannot be read or is plainly not text.
std::ifstream openText(const std::string& path);

// The words, quoted and escaped.
std::string jsonString(const std::string& words);

// The absolute path with all links followed, also to a file that does not exist yet.
std::filesystem::path fileBehind(const std::string& path);

// Throws what a ReplacingFile would, and changes nothing.
void requireWritable(const std::string& path);

// Writes beside the target, and takes its place only at commit(). A target that is a device or a pipe is written
// directly.
class ReplacingFile {
 public:
  explicit ReplacingFile(const std::string& path);
  ReplacingFile(const ReplacingFile&) = delete;
  ReplacingFile& operator=(const ReplacingFile&) = delete;
  ~ReplacingFile();

  std::ostream& stream() { return stream_; }
  void commit();

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::string name_;
  std::filesystem::path target_, partial_;
  std::ofstream stream_;
};

// Appends a rank's item number i of a section to a string, if there is one, and says whether more follow.
using ItemWriter = std::function<bool(int section, std::size_t i, std::string& out)>;

// Collective. Rank 0 writes the header and then, section by section, each rank's items in the order of the ranks.
// No rank holds more than a megabyte of the text.
void writeInRankOrder(const Comm& comm, const std::string& path, const std::string& header, int sections,
                      const ItemWriter& item);

}  // namespace Hedra::Detail
