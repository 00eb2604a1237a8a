#include "detail/Hedra_Halo.hpp"

#include "detail/Hedra_Instantiate.hpp"

namespace Hedra::Detail {

template <class Node>
HaloPlan<Node>::HaloPlan(const RCP<const Comm>& comm, const std::vector<Place>& places) {
  std::vector<int> from(places.size()), asked, wanted;
  for (const std::size_t ghost : orderOf(ranksOf(places))) {
    const auto [rank, position] = places[ghost];
    from[ghost] = rank == comm->getRank() ? position : ~static_cast<int>(asked.size());
    if (rank == comm->getRank()) continue;
    asked.push_back(rank);
    wanted.push_back(position);
  }
  const Routes requests(comm, asked);
  routes = requests.reversed();
  sent = toDevice<Node>("Hedra::halo sent", requests.deliver(wanted));
  sources = toDevice<Node>("Hedra::halo sources", from);
}

template <class Scalar, class Node>
Halo<Scalar, Node>::Halo(std::shared_ptr<const HaloPlan<Node>> plan)
    : plan_(std::move(plan)), channel_(plan_->routes), ghosts_("Hedra::ghosts", plan_->ghosts()) {}

template <class Scalar, class Node>
void Halo<Scalar, Node>::start(const Exec& exec, const Scalar* owned, int columns, std::size_t stride) {
  const std::size_t length = static_cast<std::size_t>(plan_->ghosts()) * columns;
  if (ghosts_.size() < length) ghosts_ = DeviceArray<Scalar, Node>("Hedra::ghosts", length);
  channel_.setWidth(columns);
  arrivals_ = {plan_->sources.data(), owned, channel_.incoming(), stride, columns};
  Scalar* outgoing = channel_.outgoing();
  const int* sent = plan_->sent.data();
  forEach<Node>(
      "Hedra::pack", exec, static_cast<int>(plan_->sent.size()), KOKKOS_LAMBDA(int i) {
        for (int j = 0; j < columns; ++j)
          outgoing[static_cast<std::size_t>(i) * columns + j] = owned[sent[i] + j * stride];
      });
  channel_.start(exec);
}

template <class Scalar, class Node>
Arrivals<Scalar> Halo<Scalar, Node>::arrive() {
  channel_.finish();
  return arrivals_;
}

template <class Scalar, class Node>
void Halo<Scalar, Node>::finish(const Exec& exec) {
  const Arrivals<Scalar> arrivals = arrive();
  Scalar* ghosts = ghosts_.data();
  const std::size_t count = plan_->ghosts();
  forEach<Node>(
      "Hedra::unpack", exec, plan_->ghosts(), KOKKOS_LAMBDA(int g) {
        for (int j = 0; j < arrivals.columns; ++j) ghosts[g + j * count] = arrivals(g, j);
      });
}

template <class Scalar, class Node>
Halo<Scalar, Node>::Reverse::Reverse(const HaloPlan<Node>& plan) : channel(plan.routes.reversed()) {
  const std::vector<int> sent = toHost(plan.sent), sources = toHost(plan.sources);
  fromOthers = Scatter<Node>({sent.begin(), sent.end()});
  fromSelf = Scatter<Node>({sources.begin(), sources.end()});
}

template <class Scalar, class Node>
void Halo<Scalar, Node>::addToOwners(const Exec& exec, Scalar* owned) {
  if (!reverse_) reverse_.emplace(*plan_);
  const Scalar* ghosts = ghosts_.data();
  Scalar* outgoing = reverse_->channel.outgoing();
  const int* sources = plan_->sources.data();
  forEach<Node>(
      "Hedra::pack", exec, plan_->ghosts(), KOKKOS_LAMBDA(int g) {
        if (sources[g] < 0) outgoing[~sources[g]] = ghosts[g];
      });
  reverse_->channel.start(exec);
  reverse_->fromSelf.add(exec, ghosts, owned);
  reverse_->channel.finish();
  reverse_->fromOthers.add(exec, reverse_->channel.incoming(), owned);
}

#define HEDRA_INSTANCE(N) template struct HaloPlan<N>;
HEDRA_INSTANTIATE_N
#undef HEDRA_INSTANCE
#define HEDRA_INSTANCE(S, N) template class Halo<S, N>;
HEDRA_INSTANTIATE_SN
#undef HEDRA_INSTANCE

}  // namespace Hedra::Detail
