#include "random/sanitizers.h"

#include "emit/code.h"

namespace toroid::random {

Conditions with_sanitizers(const std::string& folder, unsigned jobs) {
  const Words flags{"-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all",
                    "-g1"};
  const std::string source = TOROID_SOURCE_DIR;
  const std::string log = folder + "/log";
  const std::string leak_check = folder + "/leak_check.so";
  const std::string suppressions = folder + "/suppressions";
  // Open MPI's own threads lose some memory too.
  create_file(suppressions, "leak:libpmix\nleak:libevent\n");
  for (const Words& command :
       {Words{"cmake", "-S", source, "-B", folder, "-G", "Ninja", "-DTOROID_BUILD_TRANSLATOR=OFF",
              "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++",
              "-DCMAKE_CXX_FLAGS=-D_GLIBCXX_ASSERTIONS " + join(flags, " ")},
        Words{"cmake", "--build", folder, "--target", "toroid_runtime", "-j", std::to_string(jobs)},
        Words{"mpicc", "-shared", "-fPIC", source + "/test/programs/leak_check.c", "-o",
              leak_check}})
    if (run_process(command, {.output = log, .error = log}) != 0)
      throw std::runtime_error("cannot build the sanitized runtime:\n" + read_file(log));
  return {.flags = flags + Words{"-Wl,--no-as-needed," + leak_check},
          .settings = {"LD_LIBRARY_PATH=" + folder + "/lib",
                       "ASAN_OPTIONS=verify_asan_link_order=0:detect_stack_use_after_return=1",
                       "LSAN_OPTIONS=print_suppressions=0:suppressions=" + suppressions,
                       "UBSAN_OPTIONS=print_stacktrace=1"},
          .needs_gcc = true};
}

}  // namespace toroid::random
