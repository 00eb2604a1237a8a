#pragma once
// The command line and the output of the examples.

#include <Hedra_Types.hpp>
#include <Teuchos_CommHelpers.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_Vector.hpp>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace Example {

using GO = Hedra::DefaultGlobalOrdinal;
using Map = Tpetra::Map<>;
using Vector = Tpetra::Vector<>;
using Range = Kokkos::RangePolicy<Hedra::DefaultNode::execution_space, Kokkos::IndexType<int>>;
using Teuchos::RCP;

// printf on rank 0.
[[gnu::format(printf, 1, 2)]] inline void print(const char* format, ...) {
  if (Tpetra::getDefaultComm()->getRank() != 0) return;
  std::va_list arguments;
  va_start(arguments, format);
  std::vprintf(format, arguments);
  va_end(arguments);
}

// Whether an argument is a whole number.
inline bool isSize(const std::string& argument) {
  return !argument.empty() && argument.find_first_not_of("0123456789") == std::string::npos;
}

// The first whole number on the command line, if there is one, and at least 2.
inline int sizeArgument(int argc, char** argv, int otherwise) {
  for (int i = 1; i < argc; ++i)
    if (isSize(argv[i])) return std::max(std::stoi(argv[i]), 2);
  return otherwise;
}

// The first other argument, if there is one.
inline std::string fileArgument(int argc, char** argv, const char* otherwise) {
  for (int i = 1; i < argc; ++i)
    if (!isSize(argv[i])) return argv[i];
  return otherwise;
}

// The sum over all ranks.
inline double total(double mine) {
  double all = 0;
  Teuchos::reduceAll(*Tpetra::getDefaultComm(), Teuchos::REDUCE_SUM, 1, &mine, &all);
  return all;
}

// |x - reference| / |reference|
inline double difference(const Vector& x, const Vector& reference) {
  Vector gap(x, Teuchos::Copy);
  gap.update(-1, reference, 1);
  return gap.norm2() / reference.norm2();
}

// Prints the outcome of an example's own check, and gives the exit status.
inline int verdict(bool passed, const char* claim) {
  print("%s: %s\n", passed ? "passed" : "FAILED", claim);
  return passed ? 0 : 1;
}

}  // namespace Example
