#pragma once
// Parses a Matrix Market file, each rank a part of it.

#include <functional>
#include <string>
#include <vector>

#include "Hedra_Types.hpp"

namespace Hedra::Detail {

struct MarketEntry {
  std::int64_t row, column;  // from 0
  double value;
};

struct MarketContent {
  std::int64_t rows, columns;
  std::vector<MarketEntry> entries;  // this rank's part, in the file's order, with symmetry expanded
};

// Collective. It refuses a finite value whose size is above `largest`.
MarketContent parseMarket(const std::string& path, const Comm& comm, double largest,
                          const std::function<void(double)>& progress);

}  // namespace Hedra::Detail
