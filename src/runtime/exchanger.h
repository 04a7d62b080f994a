#pragma once

#include "runtime/batch.h"
#include "runtime/exchange.h"

namespace toroid::runtime {

/// Runs the exchanges of one call. One that may come up again is worked out once, and goes on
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
  /// An exchange on persistent requests. Columns are slow to pack, so they are a batch of their
  /// own: each batch travels while the other is being packed or unpacked.
  struct Standing {
    Exchange exchange;
    Batch columns;
    Batch rows;

    bool poll() { return columns.poll() && rows.poll(); }
  };

  /// The place for the exchange of `phase` at this time, if it may come up again.
  std::unique_ptr<Standing>* find_standing(int phase);
  void share(const Exchange& exchange);
  std::unique_ptr<Standing> set_up(Exchange exchange);

  Workspace* workspace_;
  std::map<int, TimeConditions> conditions_;
  /// By phase and the conditions that are met.
  std::map<std::pair<int, std::vector<bool>>, std::unique_ptr<Standing>> known_;
  Standing* running_ = nullptr;
  /// Of an exchange that does not stand.
  std::vector<Section> passing_;
  const std::vector<Section>* under_way_ = &passing_;
};

}  // namespace toroid::runtime
