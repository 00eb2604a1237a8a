#pragma once
// Other libraries on the same matrix. A peer that this build lacks gives nothing.

#include "Harness.hpp"

namespace Bench {

// The time of one iteration, and the relative residual after iterationsTimed of them: with Jacobi, from zero, for b =
// ones.
struct Iteration {
  Timing timing;
  double residual;
};

// Each checks its product against Y.
std::vector<Timing> vendorApply(const Run& run, Hedra::FixedMatrix<>& A, const MultiVector& X, const MultiVector& Y);
std::vector<Timing> petscApply(const Run& run, Hedra::FixedMatrix<>& A, const MultiVector& X, const MultiVector& Y);

// `method` is "cg", "bicgstab" or "gmres".
std::vector<Iteration> vendorIteration(const Run& run, Hedra::FixedMatrix<>& A, const std::string& method);
std::vector<Iteration> petscIteration(const Run& run, Hedra::FixedMatrix<>& A, const std::string& method);
std::vector<Iteration> stockIteration(const Run& run, Hedra::FixedMatrix<>& A, const std::string& method);

// The times of COO set-up and refill. It checks its matrix against the signature.
std::vector<std::pair<Timing, Timing>> petscCoo(const Run& run, const Map& map, const Hedra::DeviceArray<GO>& rows,
                                                const Hedra::DeviceArray<GO>& columns,
                                                const Hedra::DeviceArray<double>& values, const Vector& expected);

}  // namespace Bench
