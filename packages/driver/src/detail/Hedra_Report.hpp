#pragma once
// What hedra-solve prints and writes about a solve.

#include <Teuchos_ParameterList.hpp>
#include <iosfwd>

#include "Hedra_Result.hpp"

namespace Hedra::Driver {

struct Summary {
  std::string file;
  std::uint64_t rows, entries;
  double frobeniusNorm;
  int ranks;
  Teuchos::ParameterList settings;
  bool stockPreconditioner;
  std::vector<std::string> warnings;
  Result result;
  double readSeconds, setUpSeconds, solveSeconds;
};

void printReport(std::ostream& out, const Summary& summary);
void printJson(std::ostream& out, const Summary& summary);
void printHistory(std::ostream& out, const Result& result);

// A Markdown table for the list, and one for each sublist.
void printKeys(std::ostream& out, const Teuchos::ParameterList& keys);

}  // namespace Hedra::Driver
