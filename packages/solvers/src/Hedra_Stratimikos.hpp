#pragma once
/// \file
/// Hedra's solver for Thyra and NOX programs. It needs a Trilinos with Stratimikos.

#include <Teuchos_AbstractFactory.hpp>
#include <Thyra_LinearOpWithSolveFactoryBase.hpp>

#include "Hedra_Types.hpp"

namespace Hedra {

/// Makes Thyra factories whose parameter list is a Hedra deck, for Thyra operators that wrap Tpetra's.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode>
RCP<const Teuchos::AbstractFactory<Thyra::LinearOpWithSolveFactoryBase<Scalar>>> thyraFactories();

/// Local. After this call on a Stratimikos builder, a deck may set "Linear Solver Type" to "Hedra", with a Hedra deck
/// in the list "Linear Solver Types"/"Hedra". Stratimikos's own preconditioner, unless it is "None", replaces that
/// deck's.
template <class Scalar = DefaultScalar, class LO = DefaultLocalOrdinal, class GO = DefaultGlobalOrdinal,
          class Node = DefaultNode, class Builder>
void registerWithStratimikos(Builder& builder) {
  builder.setLinearSolveStrategyFactory(thyraFactories<Scalar, LO, GO, Node>(), "Hedra");
}

}  // namespace Hedra
