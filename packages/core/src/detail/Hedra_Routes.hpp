#pragma once
// A fixed pattern of messages between ranks.

#include <algorithm>
#include <numeric>
#include <vector>

#include "detail/Hedra_Collective.hpp"

namespace Hedra::Detail {

class Routes {
 public:
  Routes() = default;

  // Collective. Item i of this rank goes to rank destinations[i]; the ranks must ascend.
  Routes(RCP<const Comm> comm, const std::vector<int>& destinations);

  // The way back: what arrived at a position returns to the position that it was sent from.
  Routes reversed() const;

  std::size_t sent() const { return out_.empty() ? 0 : out_.back().begin + out_.back().count; }
  std::size_t received() const { return in_.empty() ? 0 : in_.back().begin + in_.back().count; }
  bool empty() const { return out_.empty() && in_.empty(); }

  // The rank that each received item came from. Items arrive in the order of their senders.
  std::vector<int> senders() const;

  // Starts all messages and appends their requests.
  void post(const void* out, void* in, std::size_t itemBytes, std::vector<MPI_Request>& requests) const;
  static void await(std::vector<MPI_Request>& requests);

  // Collective. Sends host items and returns those that arrive.
  template <class T>
  std::vector<T> deliver(const std::vector<T>& items) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> arrived(received());
    std::vector<MPI_Request> requests;
    post(items.data(), arrived.data(), sizeof(T), requests);
    await(requests);
    return arrived;
  }

 private:
  struct Leg {
    int rank;
    std::size_t begin, count;
  };
  static std::vector<Leg> legs(const std::vector<std::uint64_t>& counts);

  RCP<const Comm> comm_;
  std::vector<Leg> out_, in_;
};

// The positions 0, 1, ... in the order of their keys; equal keys keep their order.
template <class Key>
std::vector<std::size_t> orderOf(const std::vector<Key>& keys) {
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::is_sorted(keys.begin(), keys.end())) return order;
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  return order;
}

template <class T>
std::vector<T> picked(const std::vector<T>& items, const std::vector<std::size_t>& positions) {
  std::vector<T> chosen;
  chosen.reserve(positions.size());
  for (const std::size_t position : positions) chosen.push_back(items[position]);
  return chosen;
}

template <class T>
void sortAndMerge(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace Hedra::Detail
