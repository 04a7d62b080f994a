#pragma once

#include "driver/translate.h"

namespace toroid {

struct TranslatedLibrary {
  TranslatedFile file;
  std::string header;
};

/// --library: `source` as it is, and after each function NAME with marked regions a collective
/// version, which the header offers as NAME_mpi. A region that cannot be distributed is an error,
/// since no rank could run the original loops.
TranslatedLibrary translate_library(const SourceFile& source, const Options& options,
                                    Diagnostics& diagnostics);

/// `given`, or else `output` with the extension ".h". Throws std::runtime_error if that is no
/// name, or the name of some other file.
std::string header_path(const std::string& given, const std::string& output);

}  // namespace toroid
