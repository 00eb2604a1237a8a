#pragma once
// What an iterative method does for the frame that gives the verdict (Hedra_Frame.hpp).

#include "Hedra_Preconditioner.hpp"
#include "detail/Hedra_Progress.hpp"
#include "detail/Hedra_Settings.hpp"

namespace Hedra::Detail {

struct Report {
  Stop stop;
  int iterations;
};

template <class Scalar, class LO, class GO, class Node>
struct System {
  OperatorRef<Scalar, LO, GO, Node> A;
  RCP<Preconditioner<Scalar, LO, GO, Node>> M;  // may be null
};

template <class Scalar, class LO, class GO, class Node>
class Method {
 public:
  using Vector = Tpetra::Vector<Scalar, LO, GO, Node>;

  struct Task {
    Vector& r;  // b - A x; the method may overwrite it
    Vector& x;
    Scalar norm, target;  // of r
    int budget;
    std::function<void(int iteration, double norm)> observe;
  };

  virtual ~Method() = default;

  // Before each solve, once the preconditioner is current.
  virtual void prepare() {}

  // Adds a correction to x, and leaves x finite.
  virtual Report improve(const Task& task) = 0;
};

template <class Scalar, class LO, class GO, class Node>
std::unique_ptr<Method<Scalar, LO, GO, Node>> makeResidentMethod(const System<Scalar, LO, GO, Node>& system,
                                                                 const Settings& settings);

template <class Scalar, class LO, class GO, class Node>
std::unique_ptr<Method<Scalar, LO, GO, Node>> makeStockMethod(const System<Scalar, LO, GO, Node>& system,
                                                              const Settings& settings);

}  // namespace Hedra::Detail
