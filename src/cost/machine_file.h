#pragma once

// The machine file: the speeds that toroid-calibrate measures, as plain text.
//
//   toroid-machine 1
//   message_seconds = 2e-06    # a comment
//
// A speed that the file leaves out keeps its default, so a file stays valid when a later release
// knows more of them.

#include <string>
#include <string_view>

#include "cost/model.h"

namespace toroid::cost {

/// The environment variable that names the file.
constexpr const char* kMachineVariable = "TOROID_MACHINE";

/// `machine` with the speeds in `text`. Throws std::invalid_argument with a message for the user,
/// which starts with `name` and the line.
Machine parse_machine(std::string_view text, const std::string& name, Machine machine = {});

/// Likewise for a file. An empty `path` changes nothing.
Machine read_machine_file(const std::string& path, const Machine& machine = {});

/// The text of a file with every speed of `machine`.
std::string machine_text(const Machine& machine);

}  // namespace toroid::cost
