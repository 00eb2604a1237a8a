#pragma once
// Timing, checking and reporting for hedra-bench.

#include <Hedra.hpp>
#include <functional>

#include "support/Meshes.hpp"

namespace Bench {

using namespace Support;
using Hedra::Detail::readable;
using Hedra::Detail::text;
using Hedra::Detail::writable;
using Work = std::function<void()>;

inline constexpr bool onGpu = Hedra::Detail::isGpu<Kokkos::DefaultExecutionSpace>;
inline constexpr int iterationsTimed = 60;

struct Timing {
  std::string name;
  double seconds;
};

// One case on one problem.
struct Run {
  std::string name, problem;
  int n;
  RCP<const Hedra::Comm> comm;
  bool json, slowPeers;

  // The median time of one call on the slowest rank, after a warm-up.
  double seconds(const Work& work) const;
  // The time of a single call.
  double once(const Work& work) const;

  // A line for each peer. `bytes` is the least that this rank must move, or 0 if that says nothing.
  void report(const std::string& variant, double seconds, double bytes, const std::vector<Timing>& peers,
              const std::vector<std::pair<std::string, double>>& figures = {}) const;

  // Throws unless they agree, so that no time is reported for a wrong result.
  void check(const std::string& peer, double ours, double theirs, double tolerance = 1e-10) const;
  void check(const std::string& peer, const MultiVector& ours, const MultiVector& theirs) const;
};

// The most device memory in use while it lives, beyond what was in use before.
class PeakMemory {
 public:
  PeakMemory();
  PeakMemory(const PeakMemory&) = delete;
  ~PeakMemory();
  double peak() const;
  double now() const;
};

// A times a fixed vector: two matrices agree if these do.
Vector signature(const Tpetra::Operator<>& A);
void fillWithNoise(MultiVector& X);

// Each is a case of the benchmark.
void rowFill(const Run& run);
void elementFill(const Run& run);
void elementQuadrature(const Run& run);
void cooFill(const Run& run);
void setUp(const Run& run);
void read(const Run& run);
void apply(const Run& run);
void applyTransposed(const Run& run);
void krylov(const Run& run);
void matrixFreeCg(const Run& run);
void chebyshev(const Run& run);
void traffic(const Run& run);
void job(const Run& run);
void scaling(const Run& run);
void expression(const Run& run);
void stencil(const Run& run);

}  // namespace Bench
