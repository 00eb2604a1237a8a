#pragma once
// MueLu behind a few functions, so that only one file compiles its headers.

#include <Teuchos_ParameterList.hpp>
#include <Tpetra_CrsMatrix_fwd.hpp>
#include <Tpetra_Operator.hpp>

#include "Hedra_Types.hpp"

namespace Hedra::Detail {

// Whether a list has MueLu's usual keys, and not ML's or a hierarchy of factories.
bool hasPlainMueLuKeys(const Teuchos::ParameterList& list);

// Those keys, with their defaults.
const Teuchos::ParameterList& mueLuKeys();

// Removes the key that names a file with more keys, and returns the name, which is empty for none.
std::string takeMueLuFile(Teuchos::ParameterList& list);

// Collective. Builds a hierarchy if there is none yet, and otherwise brings it up to A's values.
template <class Scalar, class LO, class GO, class Node>
void buildOrReuseMueLu(const RCP<const Tpetra::CrsMatrix<Scalar, LO, GO, Node>>& A, Teuchos::ParameterList parameters,
                       RCP<Tpetra::Operator<Scalar, LO, GO, Node>>& hierarchy);

}  // namespace Hedra::Detail
