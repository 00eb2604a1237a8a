#include "detail/Hedra_Collective.hpp"

#include <Teuchos_DefaultMpiComm.hpp>
#include <chrono>
#include <iostream>
#include <thread>

namespace Hedra::Detail {
namespace {

constexpr std::chrono::seconds patienceForOtherRanks{10};

int freeDuplicate(MPI_Comm, int, void* attribute, void*) {
  const std::unique_ptr<MPI_Comm> duplicate(static_cast<MPI_Comm*>(attribute));
  return MPI_Comm_free(duplicate.get());
}

}  // namespace

void requireInitialised(const char* caller) {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started != 0 && ended == 0 && Kokkos::is_initialized()) return;
  throw Error(text(caller, " needs MPI and Kokkos, but ", started != 0 && ended == 0 ? "Kokkos" : "MPI",
                   " is not initialised. Hedra initialises nothing itself: make a Tpetra::ScopeGuard first, and keep "
                   "Hedra's objects inside its scope."));
}

MPI_Comm privateComm(const Comm& comm) {
  if (comm.getSize() == 1) return MPI_COMM_SELF;
  static const int key = [] {
    int created = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, freeDuplicate, &created, nullptr);
    return created;
  }();
  MPI_Comm users = Teuchos::getRawMpiComm(comm);
  MPI_Comm* duplicate = nullptr;
  int found = 0;
  MPI_Comm_get_attr(users, key, static_cast<void*>(&duplicate), &found);
  if (found == 0) {
    duplicate = new MPI_Comm;
    MPI_Comm_dup(users, duplicate);
    MPI_Comm_set_attr(users, key, static_cast<void*>(duplicate));
  }
  return *duplicate;
}

void broadcast(const Comm& comm, int root, std::string& text) {
  int length = static_cast<int>(text.size());
  Teuchos::broadcast(comm, root, 1, &length);
  text.resize(length);
  if (length > 0) Teuchos::broadcast(comm, root, length, text.data());
}

void raiseTogether(const Comm& comm, std::string problem) {
  const int first = reduced(comm, Teuchos::REDUCE_MIN, problem.empty() ? comm.getSize() : comm.getRank());
  if (first == comm.getSize()) return;
  broadcast(comm, first, problem);
  throw Error(problem);
}

void abortUnlessAllFail(const Comm& comm, const char* message) {
  if (comm.getSize() == 1) return;
  // No other collective runs on the private communicator, so this barrier can only meet its like.
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(privateComm(comm), &barrier);
  const auto deadline = std::chrono::steady_clock::now() + patienceForOtherRanks;
  while (std::chrono::steady_clock::now() < deadline) {
    int all = 0;
    MPI_Test(&barrier, &all, MPI_STATUS_IGNORE);
    if (all != 0) return;
    std::this_thread::yield();
  }
  std::cerr << "Hedra: rank " << comm.getRank() << " failed while other ranks carried on, so the program must stop.\n"
            << message << '\n';
  MPI_Abort(privateComm(comm), 1);
}

}  // namespace Hedra::Detail
