#pragma once
// Lets CPU threads add a list of terms to their targets in the list's order, and so without atomics. Each thread has a
// band of the targets, and goes through those parts of the list that reach it. That streams where a gather would not.

#include <vector>

#include "detail/Hedra_Teams.hpp"

namespace Hedra::Detail {

struct Band {
  struct Visit {
    int part;
    bool shared;  // whether the part reaches another band too
  };
  Share targets;
  std::vector<Visit> visits;  // in the order of the parts
};

// Of a part of the list. One that reaches no target has greatest < least.
struct TargetRange {
  int terms, least, greatest;
};

// rangeOf(part) gives a TargetRange. There are no bands on a GPU, or if they would read the list more than twice over.
template <class Exec, class RangeOf>
std::vector<Band> bandsOf(int targets, int parts, std::size_t terms, const RangeOf& rangeOf) {
  if (isGpu<Exec>) return {};
  const Pieces pieces(Exec(), targets);
  std::vector<Band> bands(pieces.teams());
  for (int b = 0; b < pieces.teams(); ++b) bands[b].targets = pieces.of(b);
  std::size_t read = 0;
  for (int part = 0; part < parts; ++part) {
    const TargetRange range = rangeOf(part);
    if (range.greatest < range.least) continue;
    const int first = range.least / pieces.each, last = range.greatest / pieces.each;
    read += std::size_t{1} * range.terms * (last - first + 1);
    if (read > 2 * terms) return {};
    for (int b = first; b <= last; ++b) bands[b].visits.push_back({part, first < last});
  }
  return bands;
}

template <class Exec, class Work>
void forEachBand([[maybe_unused]] const char* label, [[maybe_unused]] const Exec& exec,
                 [[maybe_unused]] const std::vector<Band>& bands, [[maybe_unused]] const Work& work) {
  if constexpr (!isGpu<Exec>)
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec>(exec, 0, bands.size()), [&](int b) { work(bands[b]); });
}

}  // namespace Hedra::Detail
