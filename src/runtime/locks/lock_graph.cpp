#include "locks/lock_graph.h"

namespace omnisan {
namespace {

using Gate = LockGraph::Gate;

bool exclude_each_other(std::span<const Gate> some, std::span<const Gate> others) {
  return std::ranges::any_of(some, [&](const Gate& one) {
    return std::ranges::any_of(
        others, [&](const Gate& other) { return one.identity == other.identity && !(one.shared && other.shared); });
  });
}

// Keeps of `known` what `present` has too. Returns whether that has weakened it.
bool narrow(Vector<Gate>& known, std::span<const Gate> present) {
  bool weakened = false;
  for (usize index = known.size(); index-- > 0;) {
    const auto match = std::ranges::find(present, known[index].identity, &Gate::identity);
    if (match == present.end()) {
      known.erase(index);
      weakened = true;
    } else if (match->shared && !std::exchange(known[index].shared, true)) {
      weakened = true;
    }
  }
  return weakened;
}

}  // namespace

Vector<LockGraph::Step> LockGraph::add(const Step& step, std::span<const Gate> gates, IsAlive is_alive) {
  Node& from = node_of(step.held);
  Node& to = node_of(step.taken);
  Edge& edge = from.edges[to.identity << 32 | (step.held.shared ? 2 : 0) | (step.taken.shared ? 1 : 0)];
  if (edge.target != to.identity) {
    edge = {.target = to.identity, .held_shared = step.held.shared, .taken_shared = step.taken.shared};
    edge.gates.append(gates);
    if (try_rank_below(from, to)) {
      to.floor = std::max(to.floor, from.rank);
      OMNISAN_CHECK(from.floor < from.rank && to.floor < to.rank);
    } else {
      edge.backward = from.has_backward_edge = to.is_backward_target = true;
      lowest_backward_ = std::min(lowest_backward_, to.rank);
      highest_backward_ = std::max(highest_backward_, from.rank);
    }
  } else if (!narrow(edge.gates, gates)) {
    return {};
  }
  edge.held_at = step.held.taken_at;
  edge.taken_at = step.taken.taken_at;
  edge.thread = step.thread;
  if (from.rank < lowest_backward_ || to.rank > highest_backward_) return {};
  return find_cycle(from, edge, is_alive);
}

LockGraph::Node& LockGraph::node_of(const Hold& lock) {
  Node*& node = nodes_[static_cast<u32>(lock.identity)];
  if (node == nullptr) node = create<Node>();
  if (node->identity != lock.identity)
    *node = {.identity = lock.identity, .address = lock.address, .rank = lock.address};
  return *node;
}

// Null if another lock has taken its node.
LockGraph::Node* LockGraph::target_of(const Edge& edge) {
  Node* node = *nodes_.find(static_cast<u32>(edge.target));
  return node->identity == edge.target ? node : nullptr;
}

// False if edges lead from `higher` to `lower`. Raising a lock raises all behind it, so that is the last resort, and
// leaves room for as many locks again. A list that grows at its head then takes linear time.
bool LockGraph::try_rank_below(Node& lower, Node& higher) {
  if (lower.rank < higher.rank) return true;
  if (lower.floor + 1 < higher.rank && !lower.is_backward_target) {
    lower.rank = higher.rank - 1;
    return true;
  }
  if (leads_forward_to(higher, lower)) return false;
  raise(higher, lower.rank + nodes_.size());
  return true;
}

bool LockGraph::leads_forward_to(Node& start, const Node& goal) {
  Vector<Node*> pending;
  pending.push_back(&start);
  ++search_;
  bool found = false;
  while (!pending.empty() && !found) {
    pending.pop_back()->edges.for_each([&](u64, const Edge& edge) {
      Node* next = edge.backward ? nullptr : target_of(edge);
      found |= next == &goal;
      if (next != nullptr && next->rank < goal.rank && std::exchange(next->visits[0], search_) != search_) {
        pending.push_back(next);
      }
    });
  }
  return found;
}

// Goes by the old ranks, so that each node comes after all that can raise it, and is visited once.
void LockGraph::raise(Node& start, u64 rank) {
  struct Raised {
    u64 old_rank;
    Node* node;
  };
  Vector<Raised> pending;
  ++search_;
  const auto lift = [&](Node& node, u64 least) {
    if (node.rank >= least) return;
    if (std::exchange(node.visits[0], search_) != search_) {
      pending.push_back({node.rank, &node});
      std::ranges::push_heap(pending, std::greater(), &Raised::old_rank);
    }
    node.rank = least;
    if (node.has_backward_edge) highest_backward_ = std::max(highest_backward_, least);
  };
  for (lift(start, rank); !pending.empty();) {
    std::ranges::pop_heap(pending, std::greater(), &Raised::old_rank);
    Node& node = *pending.pop_back().node;
    node.edges.for_each([&](u64, const Edge& edge) {
      Node* next = edge.backward ? nullptr : target_of(edge);
      if (next == nullptr) return;
      next->floor = std::max(next->floor, node.rank);
      lift(*next, node.rank + 1);
    });
  }
}

// Breadth first, from the end of `closing` back to its start.
Vector<LockGraph::Step> LockGraph::find_cycle(Node& from, const Edge& closing, IsAlive is_alive) {
  struct Visit {
    const Node* source;
    const Edge* edge;
    usize previous;
  };
  Vector<Visit> visits;
  visits.push_back({&from, &closing, 0});
  Node& to = *target_of(closing);
  to.visits[0] = to.visits[1] = ++search_;

  const auto is_on_path = [&](const Node* node, usize at) {
    while (at != 0 && visits[at].source != node) at = visits[at].previous;
    return at != 0;
  };
  usize last = 0;
  for (usize at = 0; at < visits.size() && last == 0; ++at) {
    const bool arrived_shared = visits[at].edge->taken_shared;
    Node& node = *target_of(*visits[at].edge);
    node.edges.for_each([&](u64, const Edge& edge) {
      // A reader does not wait for a reader.
      if (last != 0 || (arrived_shared && edge.held_shared) || exclude_each_other(edge.gates, closing.gates)) return;
      Node* next = target_of(edge);
      if (next == nullptr || next->rank > highest_backward_ || !is_alive(next->address, next->identity)) return;
      if (next == &from) {
        if (edge.taken_shared && closing.held_shared) return;
        last = visits.size();
      } else if (std::exchange(next->visits[edge.taken_shared], search_) == search_ ||
                 (next->visits[!edge.taken_shared] == search_ && is_on_path(next, at))) {
        return;
      }
      visits.push_back({&node, &edge, at});
    });
  }

  Vector<Step> cycle;
  if (last == 0) return cycle;
  for (usize at = last;; at = visits[at].previous) {
    const auto& [source, edge, previous] = visits[at];
    cycle.push_back({{source->address, source->identity, edge->held_at, edge->held_shared},
                     {target_of(*edge)->address, edge->target, edge->taken_at, edge->taken_shared},
                     edge->thread});
    if (at == 0) break;
  }
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace omnisan
