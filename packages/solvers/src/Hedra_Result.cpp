#include "Hedra_Result.hpp"

#include <iomanip>

#include "detail/Hedra_Collective.hpp"

namespace Hedra {

const char* toString(Status status) {
  switch (status) {
    case Status::Converged: return "converged";
    case Status::IterationLimit: return "iteration limit";
    case Status::Stagnation: return "stagnation";
    case Status::Breakdown: return "breakdown";
    case Status::IndefiniteOperator: return "indefinite operator";
    case Status::IndefinitePreconditioner: return "indefinite preconditioner";
    case Status::Inconsistent: return "inconsistent";
    default: return "non-finite value";
  }
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << Detail::text(toString(outcome.status), ": ", outcome.iterations,
                             outcome.iterations == 1 ? " iteration" : " iterations", ", relative residual ",
                             std::scientific, std::setprecision(1), outcome.relativeResidual);
}

}  // namespace Hedra
