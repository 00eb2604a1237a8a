#pragma once
// Splits a stream into lines and lines into words, without copying them.

#include <algorithm>
#include <array>
#include <cstring>
#include <istream>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "Hedra_Error.hpp"

namespace Hedra::Detail {

class LineReader {
 public:
  // The stream stands at byte `offset` of its file. If no terminator is given, the file's start says which it uses.
  LineReader(std::istream& in, std::int64_t offset, char terminator = '\0')
      : in_(in), offset_(offset), terminator_(terminator) {
    refill();
    if (terminator_ != '\0') return;
    const auto count = [&](char c) { return std::count(buffer_.data(), buffer_.data() + end_, c); };
    terminator_ = count('\r') > 2 * count('\n') ? '\r' : '\n';
  }

  // Valid until the next call; none at the end of the stream.
  std::optional<std::string_view> next() {
    const char* stop = find();
    if (stop == nullptr) {
      refill();
      stop = find();
    }
    if (stop == nullptr && begin_ == end_) return std::nullopt;
    ++lines_;
    if (stop == nullptr && end_ == buffer_.size()) throw Error("the line is longer than 1 MiB. Is this a text file?");
    const std::string_view line(buffer_.data() + begin_, (stop != nullptr ? stop - buffer_.data() : end_) - begin_);
    const std::size_t taken = line.size() + (stop != nullptr ? 1 : 0);
    begin_ += taken;
    offset_ += static_cast<std::int64_t>(taken);
    return line;
  }

  std::int64_t offset() const { return offset_; }  // of the next line
  std::int64_t lines() const { return lines_; }
  char terminator() const { return terminator_; }

 private:
  const char* find() const {
    return static_cast<const char*>(std::memchr(buffer_.data() + begin_, terminator_, end_ - begin_));
  }

  void refill() {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    end_ += in_.read(buffer_.data() + end_, static_cast<std::streamsize>(buffer_.size() - end_)).gcount();
    if (in_.bad()) throw Error("the file cannot be read any further.");
  }

  std::istream& in_;
  std::vector<char> buffer_ = std::vector<char>(1U << 20U);
  std::size_t begin_ = 0, end_ = 0;
  std::int64_t offset_, lines_ = 0;
  char terminator_;
};

// A line's first words, up to a comment. `count` includes those that are not kept.
struct Words {
  explicit Words(std::string_view line) {
    const auto isSpace = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
    for (const char *at = line.data(), *end = at + line.size(); at != end && *at != '%';) {
      const char* first = at;
      while (at != end && !isSpace(*at) && *at != '%') ++at;
      if (at == first) {
        ++at;
      } else if (count++ < of.size()) {
        of[count - 1] = {first, static_cast<std::size_t>(at - first)};
      }
    }
  }

  std::array<std::string_view, 5> of;
  std::size_t count = 0;
};

}  // namespace Hedra::Detail
