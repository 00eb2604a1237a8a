#pragma once
// MueLu behind one function, so that only one file compiles its headers.

#include <Teuchos_ParameterList.hpp>
#include <Tpetra_CrsMatrix_fwd.hpp>
#include <Tpetra_Operator.hpp>

#include "Hedra_Types.hpp"

namespace Hedra::Detail {

// Collective. Builds a hierarchy if there is none yet, and otherwise brings it up to A's values.
template <class Scalar, class LO, class GO, class Node>
void buildOrReuseMueLu(const RCP<const Tpetra::CrsMatrix<Scalar, LO, GO, Node>>& A, Teuchos::ParameterList parameters,
                       RCP<Tpetra::Operator<Scalar, LO, GO, Node>>& hierarchy);

}  // namespace Hedra::Detail
