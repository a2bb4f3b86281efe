// Which locks have been taken while which others were held, and the cycles in that order. Not thread-safe.
#pragma once

#include "base/containers/hash_map.h"
#include "base/function_ref.h"
#include "thread/thread.h"

namespace omnisan {

// Each lock has a rank, and edges lead to higher ranks, but for those that have closed a cycle. So an edge that agrees
// with the ranks mostly needs no search. A lock's first rank is its address, by which programs often order theirs.
//
// The low half of an identity is not zero, and is shared only by locks that never live at the same time. A new lock
// takes the node of the dead one, so the graph does not grow with the number of locks that have ever lived.
class LockGraph {
 public:
  // `thread` took one lock while it held another.
  struct Step {
    Hold held;
    Hold taken;
    ThreadId thread;
  };

  // A further lock that was held at each occurrence of a step. Two steps behind one gate never overlap in time.
  struct Gate {
    u64 identity;
    bool shared;
  };

  using IsAlive = FunctionRef<bool(uptr address, u64 identity)>;

  // Returns a shortest cycle that can deadlock by this step and could not before, with this step first, or nothing.
  Vector<Step> add(const Step& step, std::span<const Gate> gates, IsAlive is_alive);

 private:
  struct Edge {
    u64 target = 0;
    StackId held_at;
    StackId taken_at;
    ThreadId thread;
    bool held_shared;
    bool taken_shared;
    bool backward;  // against the ranks
    Vector<Gate> gates;
  };

  struct Node {
    u64 identity = 0;
    uptr address;
    u64 rank;
    u64 floor;      // no forward edge comes from a higher rank
    u64 visits[2];  // the last search that came here to take the lock, exclusively or shared
    bool has_backward_edge;
    bool is_backward_target;
    HashMap<Edge> edges;
  };

  Node& node_of(const Hold& lock);
  Node* target_of(const Edge& edge);
  bool try_rank_below(Node& lower, Node& higher);
  bool leads_forward_to(Node& start, const Node& goal);
  void raise(Node& start, u64 rank);
  Vector<Step> find_cycle(Node& from, const Edge& closing, IsAlive is_alive);

  HashMap<Node*> nodes_;
  u64 search_ = 0;
  // All backward edges lie between these ranks.
  u64 lowest_backward_ = ~u64{0};
  u64 highest_backward_ = 0;
};

}  // namespace omnisan
