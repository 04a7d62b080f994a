#pragma once

// gcc does not vectorise a square root that may set errno. Kernels call ours instead, and gcc
// picks a vector version by its name in the x86-64 vector function ABI. The instructions round as
// sqrt does.
//
// Clang passes a vector in a register only if the whole file is compiled for its width, so each
// width has a file of its own.

#include <immintrin.h>

#include <cerrno>

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define DEFINE_ROOT(name, Vector, root, has_negative)                       \
  extern "C" __attribute__((visibility("default"))) Vector name(Vector x) { \
    if ((has_negative) != 0) errno = EDOM;                                  \
    return root;                                                            \
  }
