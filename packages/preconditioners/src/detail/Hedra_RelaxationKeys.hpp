#pragma once
// The keys that point and block Jacobi share.

#include "detail/Hedra_Collective.hpp"
#include "detail/Hedra_Keys.hpp"

namespace Hedra::Detail {

inline constexpr int mostSteps = 10000;

inline int stepCount(const Teuchos::ParameterList& list, const char* key) { return within(list, key, 1, mostSteps); }

inline Teuchos::ParameterList relaxationKeys() {
  Teuchos::ParameterList list;
  list.set("relaxation: type", "Jacobi", "Only Jacobi is resident");
  list.set("relaxation: sweeps", 1, "Sweeps for each apply");
  list.set("relaxation: damping factor", 1.0, "Scales each sweep's correction");
  list.set("relaxation: zero starting solution", true, "If false, an apply starts from its output vector");
  return list;
}

struct Relaxation {
  explicit Relaxation(const Teuchos::ParameterList& list)
      : sweeps(stepCount(list, "relaxation: sweeps")),
        damping(list.get<double>("relaxation: damping factor")),
        fromZero(list.get<bool>("relaxation: zero starting solution")) {
    const auto& type = list.get<std::string>("relaxation: type");
    if (normalised(type) != "jacobi")
      throw Error(text("\"relaxation: type\" is \"", type, "\", but this preconditioner is Jacobi."));
    if (!(damping > 0)) throw Error(text("\"relaxation: damping factor\" must be positive, but is ", damping, "."));
  }

  int sweeps;
  double damping;
  bool fromZero;
};

}  // namespace Hedra::Detail
