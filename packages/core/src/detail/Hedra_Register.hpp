#pragma once
// A CPU's vector register, of the size that all of them have, for the loops that compilers do not vectorise.

#include <cstddef>
#include <cstring>

namespace Hedra::Detail {

template <class Scalar>
struct Register {
  static constexpr int bytes = 16, lanes = bytes / sizeof(Scalar);
  typedef Scalar Type __attribute__((vector_size(bytes)));  // NOLINT(modernize-use-using): GCC drops it from an alias.
  typedef int Bits __attribute__((vector_size(bytes)));     // NOLINT(modernize-use-using)

  static Type at(const void* first) {
    Type values;
    std::memcpy(&values, first, bytes);
    return values;
  }

  // Makes zeros of the first `count` lanes, whatever they hold. The count lies between -lanes and 2 lanes.
  static Type clearFirst(std::ptrdiff_t count, const Type& values) {
    static constexpr int keep[]{0, 0, 0, 0, 0, 0, 0, 0, -1, -1, -1, -1, -1, -1, -1, -1};
    constexpr int intsEach = sizeof(Scalar) / sizeof(int);
    Bits kept, mask;
    std::memcpy(&kept, &values, bytes);
    std::memcpy(&mask, keep + 8 - count * intsEach, bytes);
    kept &= mask;
    return at(&kept);
  }

  static Scalar sum(const Type& values) {
    Scalar all = values[0];
    for (int l = 1; l < lanes; ++l) all += values[l];
    return all;
  }
};

}  // namespace Hedra::Detail
