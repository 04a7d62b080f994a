#include "runtime/exchanger.h"

#include <algorithm>

#include "runtime/collectives.h"

namespace toroid::runtime {
namespace {

/// Larger exchanges gain nothing from keeping their buffers.
constexpr std::size_t kStandingBytes = std::size_t{16} << 20;

bool is_small(const Exchange& exchange) {
  std::size_t bytes = 0;
  for (const Message& message : exchange.messages) bytes += total_bytes(message.segments);
  return bytes <= kStandingBytes;
}

/// Whether it takes less than a cache line from its first row.
bool is_column(const Message& message) {
  constexpr std::size_t kCacheLine = 64;
  return message.segments.front().bytes < kCacheLine;
}

}  // namespace

std::unique_ptr<Exchanger::Standing> Exchanger::set_up(Exchange exchange) {
  auto standing = std::make_unique<Standing>();
  for (const Message& message : exchange.messages)
    (is_column(message) ? standing->columns : standing->rows)
        .add(message, workspace_->call->network->all(), workspace_->counters);
  standing->exchange = std::move(exchange);
  return standing;
}

std::unique_ptr<Exchanger::Standing>* Exchanger::find_standing(int phase) {
  const auto [known, is_first] = conditions_.try_emplace(phase);
  TimeConditions& conditions = known->second;
  if (is_first) conditions = time_conditions(workspace_->phase(phase));
  if (!conditions) return nullptr;
  std::vector<bool> met;
  for (const plan::Constraint* condition : *conditions)
    met.push_back(is_met(*condition, workspace_->symbols));
  return &known_[{phase, std::move(met)}];
}

void Exchanger::start(int phase) {
  finish();
  std::unique_ptr<Standing>* const standing = find_standing(phase);
  if (standing == nullptr || *standing == nullptr) {
    Exchange exchange = plan_exchange(*workspace_, phase);
    if (standing == nullptr || !is_small(exchange)) {
      share(exchange);
      for (Message& message : exchange.messages)
        (workspace_->courier.*(message.is_send ? &Courier::send : &Courier::receive))(
            message.partner, Purpose::Exchange, std::move(message.segments));
      passing_ = std::move(exchange.sections);
      return;
    }
    *standing = set_up(std::move(exchange));
  }
  running_ = standing->get();
  share(running_->exchange);
  running_->columns.start(workspace_->counters);
  running_->rows.start(workspace_->counters);
  under_way_ = &running_->exchange.sections;
}

void Exchanger::share(const Exchange& exchange) {
  if (exchange.line.empty()) return;
  MPI_Comm group = workspace_->call->network->group(exchange.line);
  const auto has_values = [](const std::vector<Segment>& part) { return !part.empty(); };
  const auto root = std::ranges::find_if(exchange.shared, has_values);
  if (std::ranges::count_if(exchange.shared, has_values) > 1) {
    all_gather(group, exchange.shared, workspace_->counters);
    return;
  }
  Broadcasts broadcasts(workspace_->counters);
  broadcasts.start(group, static_cast<int>(root - exchange.shared.begin()), *root);
  broadcasts.finish();
}

void Exchanger::poll() {
  if (running_ != nullptr && running_->poll()) running_ = nullptr;
  workspace_->courier.poll();
}

void Exchanger::finish() {
  if (running_ != nullptr) workspace_->courier.wait([&] { return running_->poll(); });
  running_ = nullptr;
  if (!passing_.empty()) workspace_->courier.finish();
  passing_.clear();
  under_way_ = &passing_;
}

}  // namespace toroid::runtime
