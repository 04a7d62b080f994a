#pragma once

#include "runtime/exchange.h"

namespace toroid::runtime {

/// Runs the exchanges of one call. One that comes up again is worked out once, and goes on
/// persistent requests. The last one may stay under way while the rank computes.
class Exchanger {
 public:
  explicit Exchanger(Workspace& workspace) : workspace_(&workspace) {}
  Exchanger(const Exchanger&) = delete;
  Exchanger& operator=(const Exchanger&) = delete;
  ~Exchanger() = default;

  /// Finishes the last exchange, and starts that of `phase`.
  void start(int phase);
  void poll();
  void finish();

  /// What is on its way in or out; empty after finish().
  [[nodiscard]] const std::vector<Section>& under_way() const { return *under_way_; }

 private:
  /// An exchange with its buffers and requests.
  class Standing {
   public:
    Standing(Workspace& workspace, Exchange exchange);
    Standing(const Standing&) = delete;
    Standing& operator=(const Standing&) = delete;
    ~Standing();

    [[nodiscard]] const Exchange& exchange() const { return exchange_; }
    void start(Counters& counters);
    /// True once all has arrived and left.
    bool test();

   private:
    Exchange exchange_;
    std::list<Envelope> envelopes_;
    std::vector<MPI_Request> requests_;
    Sweep outgoing_;
    Sweep incoming_;
  };

  /// The place for the exchange of `phase` at this time, if it has come up before.
  std::unique_ptr<Standing>* find_standing(int phase);
  void share(const Exchange& exchange);

  Workspace* workspace_;
  std::map<int, TimeConditions> conditions_;
  /// By phase and the conditions that are met. Null for one that has come up once.
  std::map<std::pair<int, std::vector<bool>>, std::unique_ptr<Standing>> known_;
  Standing* running_ = nullptr;
  /// Of an exchange that does not stand.
  std::vector<Section> passing_;
  const std::vector<Section>* under_way_ = &passing_;
};

}  // namespace toroid::runtime
