#include "detail/Hedra_Reduction.hpp"

#include <Teuchos_DefaultMpiComm.hpp>

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {
namespace {

template <class Scalar, class Node>
struct ReductionScratch {
  DeviceArray<Scalar, Node> values{"Hedra::partial sums", partialValues};
  DeviceArray<unsigned, Node> arrived{"Hedra::arrived teams", partialCounters};
  PinnedArray<Scalar, Node> totals{"Hedra::totals", maxSums};
};

}  // namespace

template <class Scalar, class Node>
Partials<Scalar> sharedPartials(bool forMpi) {
  const auto& scratch = *untilFinalize<ReductionScratch<Scalar, Node>>();
  return {scratch.values.data(), scratch.arrived.data(), forMpi ? scratch.totals.data() : nullptr};
}

template <class Scalar>
void sumAcrossRanks(const Comm& comm, MPI_Op join, Scalar* values, int count, MPI_Request* request) {
  note(&Transfers::reductions, count * sizeof(Scalar));
  MPI_Datatype type = std::is_same_v<Scalar, double> ? MPI_DOUBLE : MPI_FLOAT;
  if (request == nullptr) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, type, join, Teuchos::getRawMpiComm(comm));
  } else {
    MPI_Iallreduce(MPI_IN_PLACE, values, count, type, join, Teuchos::getRawMpiComm(comm), request);
  }
}

template void sumAcrossRanks(const Comm&, MPI_Op, float*, int, MPI_Request*);
template void sumAcrossRanks(const Comm&, MPI_Op, double*, int, MPI_Request*);

#define HEDRA_INSTANCE(S, N) template Partials<S> sharedPartials<S, N>(bool);
HEDRA_INSTANTIATE_SN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
