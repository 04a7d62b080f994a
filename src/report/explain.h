#pragma once

#include "report/survey.h"

namespace toroid {

/// The text of --explain for one region: statements, dependences, assumptions, the candidates, why
/// the other strategies do not apply, the systolic arrays, and what the cost model makes of it all.
std::string explain_region(const Survey& survey, const Questions& questions);

}  // namespace toroid
