#pragma once

namespace toroid::plan {

/// An array or a row that spans no more than this comes home after each call. So the translator
/// knows that a variable of this size is always up to date, whatever points to it.
constexpr long kNeverResidentBytes = 128;

}  // namespace toroid::plan
