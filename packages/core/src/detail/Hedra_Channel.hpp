#pragma once
// Sends device values along Routes. Kernels write outgoing() and read incoming() directly: the buffers are in device
// memory where MPI can reach it, and in pinned host memory otherwise.

#include "detail/Hedra_Arrays.hpp"
#include "detail/Hedra_Events.hpp"
#include "detail/Hedra_Routes.hpp"

namespace Hedra::Detail {

template <class Scalar, class Node>
class Channel {
  using Exec = typename Node::execution_space;

 public:
  explicit Channel(Routes routes) : routes_(std::move(routes)), staged_(isGpu<Exec> && !mpiReadsDeviceMemory()) {
    setWidth(1);
  }
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() { finish(); }

  const Routes& routes() const { return routes_; }

  // An item is `width` consecutive values. The buffers grow, and never shrink.
  void setWidth(int width) {
    width_ = width;
    const std::size_t length = (routes_.sent() + routes_.received()) * width;
    if (staged_ && pinned_.size() < length) pinned_ = PinnedArray<Scalar, Node>("Hedra::messages", length);
    if (!staged_ && device_.size() < length) device_ = DeviceArray<Scalar, Node>("Hedra::messages", length);
  }

  Scalar* outgoing() const { return staged_ ? pinned_.data() : device_.data(); }
  Scalar* incoming() const { return outgoing() + routes_.sent() * width_; }

  // Waits for exec, whose kernels have filled outgoing() and are done with the last incoming(), and starts the
  // messages.
  void start(const Exec& exec) {
    if (routes_.empty()) return;
    wait(exec);
    const std::size_t itemBytes = width_ * sizeof(Scalar);
    if (staged_) {
      note(&Transfers::buffersToHost, routes_.sent() * itemBytes);
      note(&Transfers::buffersToDevice, routes_.received() * itemBytes);
    }
    routes_.post(outgoing(), incoming(), itemBytes, requests_);
  }

  void finish() { Routes::await(requests_); }

 private:
  Routes routes_;
  bool staged_;
  int width_ = 1;
  PinnedArray<Scalar, Node> pinned_;
  DeviceArray<Scalar, Node> device_;
  std::vector<MPI_Request> requests_;
};

}  // namespace Hedra::Detail
