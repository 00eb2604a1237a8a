#pragma once
// Adds a buffer into chosen places of an array, in a fixed order and without atomics: each place gathers its items.

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Pointwise.hpp"
#include "detail/Hedra_Routes.hpp"

namespace Hedra::Detail {

template <class Node>
class Scatter {
 public:
  // Item i goes to places[i]; items with a negative place are left out. The plan is made on the host.
  explicit Scatter(const std::vector<std::int64_t>& places = {}) {
    std::vector<std::int64_t> distinct;
    std::vector<int> starts, items;
    for (const std::size_t item : orderOf(places)) {
      if (places[item] < 0) continue;
      if (distinct.empty() || distinct.back() != places[item]) {
        distinct.push_back(places[item]);
        starts.push_back(static_cast<int>(items.size()));
      }
      items.push_back(static_cast<int>(item));
    }
    if (items.empty()) return;
    starts.push_back(static_cast<int>(items.size()));
    places_ = toDevice<Node>("Hedra::scatter places", distinct);
    starts_ = toDevice<Node>("Hedra::scatter starts", starts);
    items_ = toDevice<Node>("Hedra::scatter items", items);
  }

  template <class Scalar>
  void add(const typename Node::execution_space& exec, const Scalar* buffer, Scalar* array) const {
    const std::int64_t* places = places_.data();
    const int *starts = starts_.data(), *items = items_.data();
    forEach<Node>(
        "Hedra::scatter", exec, static_cast<int>(places_.size()), KOKKOS_LAMBDA(int p) {
          Scalar sum = array[places[p]];
          for (int k = starts[p]; k < starts[p + 1]; ++k) sum += buffer[items[k]];
          array[places[p]] = sum;
        });
  }

 private:
  DeviceArray<std::int64_t, Node> places_;
  DeviceArray<int, Node> starts_, items_;
};

}  // namespace Hedra::Detail
