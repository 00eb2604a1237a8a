#pragma once
/// \file
/// The exception that Hedra throws.

#include <stdexcept>

namespace Hedra {

/// Says what was asked, what was found and what to do. A collective call throws it on all ranks together.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace Hedra
