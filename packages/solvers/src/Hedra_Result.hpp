#pragma once
/// \file
/// What a solve returns.

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

namespace Hedra {

/// Why a solve ended. It is the same on all ranks.
enum class Status {
  Converged,                 ///< The recomputed residual meets the tolerance.
  IterationLimit,            ///< The iterations ran out.
  Stagnation,                ///< The residual no longer falls.
  Breakdown,                 ///< The method cannot take another step.
  IndefiniteOperator,        ///< CG found a direction p with p.Ap <= 0.
  IndefinitePreconditioner,  ///< CG found a residual r with r.Mr <= 0.
  Inconsistent,              ///< What is left of the residual lies in the declared null space.
  NonFinite                  ///< A NaN or an infinity appeared in b, x, the operator or the preconditioner.
};

/// The status in lower case, such as "iteration limit".
const char* toString(Status status);

/// The residual after some iterations, scaled as the tolerance is.
struct Sample {
  int iteration;    ///< 0 is the initial guess.
  double residual;  ///< The method's own estimate, except where it has been recomputed.
};

/// How the solve for one right-hand side ended.
struct Outcome {
  Status status = Status::Converged;  ///< Why it ended.
  int iterations = 0;                 ///< The iterations that it took.
  double relativeResidual = 0;        ///< The recomputed |b - Ax| / |b|, or 0 if b and the residual are zero.
  double residualNorm = 0;            ///< The recomputed |b - Ax|.
  std::vector<Sample> history;        ///< Each iteration of a resident method; the start and end of a stock one.

  /// Whether the status is Status::Converged.
  bool converged() const { return status == Status::Converged; }
};

/// How a solve ended. As an Outcome it is that of the worst right-hand side, with the most iterations of any.
struct Result : Outcome {
  std::vector<Outcome> columns;  ///< One for each right-hand side.
  std::string method;            ///< The method that ran, such as "HEDRA CG" or "PSEUDOBLOCK CG".
  std::string whyStock;          ///< Why a stock method of Belos ran; empty if a resident one did.
};

/// One line, such as "converged: 12 iterations, relative residual 3.1e-09".
std::ostream& operator<<(std::ostream& out, const Outcome& outcome);

/// Tolerances for one solve, in place of the deck's. A solve has converged when it meets either.
struct Tolerances {
  std::optional<double> relative = {};  ///< For the scaled residual.
  std::optional<double> absolute = {};  ///< For |b - Ax| itself.
};

/// Hears each sample of a right-hand side's history, in order, on every rank. On a device the calls come in bursts.
using Monitor = std::function<void(int column, const Sample& sample)>;

}  // namespace Hedra
