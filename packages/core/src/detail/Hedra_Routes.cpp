#include "detail/Hedra_Routes.hpp"

#include <Teuchos_DefaultMpiComm.hpp>

#include "detail/Hedra_Events.hpp"

namespace Hedra::Detail {

Routes::Routes(RCP<const Comm> comm, const std::vector<int>& destinations) : comm_(std::move(comm)) {
  privateComm(*comm_);
  std::vector<std::uint64_t> sending(comm_->getSize());
  for (const int rank : destinations) ++sending[rank];
  std::vector<std::uint64_t> receiving = sending;
  if (comm_->getSize() > 1) {
    MPI_Alltoall(sending.data(), 1, MPI_UINT64_T, receiving.data(), 1, MPI_UINT64_T, Teuchos::getRawMpiComm(*comm_));
  }
  out_ = legs(sending);
  in_ = legs(receiving);
}

std::vector<Routes::Leg> Routes::legs(const std::vector<std::uint64_t>& counts) {
  std::vector<Leg> legs;
  std::size_t begin = 0;
  for (int rank = 0; rank < static_cast<int>(counts.size()); begin += counts[rank++]) {
    if (counts[rank] > 0) legs.push_back({rank, begin, counts[rank]});
  }
  return legs;
}

Routes Routes::reversed() const {
  Routes back = *this;
  back.out_.swap(back.in_);
  return back;
}

std::vector<int> Routes::senders() const {
  std::vector<int> ranks;
  for (const Leg& leg : in_) ranks.insert(ranks.end(), leg.count, leg.rank);
  return ranks;
}

void Routes::post(const void* out, void* in, std::size_t itemBytes, std::vector<MPI_Request>& requests) const {
  if (empty()) return;
  MPI_Comm comm = privateComm(*comm_);
  // MPI counts in int, so a long leg travels in pieces, which arrive in order.
  const auto inPieces = [&](const Leg& leg, const auto& start) {
    constexpr std::size_t piece = 1U << 30U;
    const std::size_t end = (leg.begin + leg.count) * itemBytes;
    for (std::size_t at = leg.begin * itemBytes; at < end; at += piece) {
      start(at, static_cast<int>(std::min(piece, end - at)), &requests.emplace_back());
    }
  };
  for (const Leg& leg : in_) {
    inPieces(leg, [&](std::size_t at, int bytes, MPI_Request* request) {
      MPI_Irecv(static_cast<char*>(in) + at, bytes, MPI_BYTE, leg.rank, 0, comm, request);
    });
  }
  for (const Leg& leg : out_) {
    inPieces(leg, [&](std::size_t at, int bytes, MPI_Request* request) {
      note(&Transfers::messages, bytes);
      MPI_Isend(static_cast<const char*>(out) + at, bytes, MPI_BYTE, leg.rank, 0, comm, request);
    });
  }
}

void Routes::await(std::vector<MPI_Request>& requests) {
  if (requests.empty()) return;
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
}

}  // namespace Hedra::Detail
