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

}  // namespace

Exchanger::Standing::Standing(Workspace& workspace, Exchange exchange)
    : exchange_(std::move(exchange)) {
  constexpr int kTag = static_cast<int>(Purpose::Exchange);
  for (const Message& message : exchange_.messages) {
    const Envelope& envelope = envelopes_.emplace_back(message.segments, workspace.counters);
    envelope.add_to(message.is_send ? outgoing_ : incoming_);
    const auto count = static_cast<int>(envelope.bytes());
    MPI_Request& request = requests_.emplace_back();
    if (message.is_send)
      MPI_Send_init(envelope.data(), count, MPI_BYTE, message.partner, kTag,
                    workspace.call->network->all(), &request);
    else
      MPI_Recv_init(envelope.data(), count, MPI_BYTE, message.partner, kTag,
                    workspace.call->network->all(), &request);
  }
}

Exchanger::Standing::~Standing() {
  for (MPI_Request& request : requests_) MPI_Request_free(&request);
}

void Exchanger::Standing::start(Counters& counters) {
  outgoing_.gather();
  auto envelope = envelopes_.begin();
  for (const Message& message : exchange_.messages) {
    if (message.is_send) counters.count_sends(1, envelope->bytes());
    ++envelope;
  }
  for (MPI_Request& request : requests_) MPI_Start(&request);
}

bool Exchanger::Standing::test() {
  const bool is_done = have_ended(requests_);
  if (is_done) incoming_.scatter();
  return is_done;
}

std::unique_ptr<Exchanger::Standing>* Exchanger::find_standing(int phase) {
  const auto [known, is_first] = conditions_.try_emplace(phase);
  TimeConditions& conditions = known->second;
  if (is_first) conditions = time_conditions(workspace_->phase(phase));
  if (!conditions) return nullptr;
  std::vector<bool> met;
  for (const plan::Constraint* condition : *conditions)
    met.push_back(is_met(*condition, workspace_->symbols));
  const auto [entry, is_new] = known_.try_emplace({phase, std::move(met)});
  return is_new ? nullptr : &entry->second;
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
    *standing = std::make_unique<Standing>(*workspace_, std::move(exchange));
  }
  running_ = standing->get();
  share(running_->exchange());
  running_->start(workspace_->counters);
  under_way_ = &running_->exchange().sections;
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
  if (running_ != nullptr && running_->test()) running_ = nullptr;
  workspace_->courier.poll();
}

void Exchanger::finish() {
  if (running_ != nullptr) workspace_->courier.wait([&] { return running_->test(); });
  running_ = nullptr;
  if (!passing_.empty()) workspace_->courier.finish();
  passing_.clear();
  under_way_ = &passing_;
}

}  // namespace toroid::runtime
