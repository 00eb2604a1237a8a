#pragma once
// The command line of hedra-solve.

#include <optional>
#include <string>

namespace Hedra::Driver {

struct Options {
  // Throws an Error for a mistake.
  Options(int argc, char** argv);

  static const char* usage();

  std::optional<std::string> matrix, rhs, guess, deck, sublist, solution, history;
  bool json = false, settings = false, keys = false, help = false, version = false;
};

}  // namespace Hedra::Driver
