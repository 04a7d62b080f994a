// Projects that are built with an installation of toroid, in each way that the manual offers.

#include <catch2/catch.hpp>

#include "support/user.h"
#include "toroid/runtime.h"

namespace toroid::testing {
namespace {

using Catch::Contains;

/// test/projects/plate, and what it prints without toroid.
class Plate : public User {
 public:
  Plate() {
    receive("test/projects/plate", "my plate");
    shell("cp -r 'my plate' plain");
    expected_ = sequential_output();
  }

  void require_right_run(const std::string& program) const {
    double bytes = 0;
    for (const RegionStats& region :
         require_distributed_run("mpirun -np 3 " + program, expected_, 2))
      bytes += region.total("bytes_sent");
    CHECK(bytes > 0);
  }

  /// `build` must do nothing, until a header changes. One has a region, and one feeds a region.
  void require_exact_rebuilds(const std::string& build, const std::string& program) {
    CHECK(shell("touch before; (" + build + ") >&2; find . -name '*.o' -newer before").empty());
    shell("sed -i s/0.25/0.31/ */smooth/weight.h; sed -i 's/+ 1/- 2/' */include/plate/scale.hpp");
    CHECK(shell("(" + build +
                ") >&2; find . -name '*.o' -newer before | grep -o '[a-z]*\\.[a-z.]*$' "
                "| cut -d. -f1 | sort") == "main\nsmooth\n");
    REQUIRE(std::exchange(expected_, sequential_output()) != expected_);
    require_right_run(program);
  }

 private:
  [[nodiscard]] std::string sequential_output() const {
    return shell("make -s -C plain -f plain.mk && plain/plate");
  }

  std::string expected_;
};

void check_cmake_project(const std::string& generator) {
  Plate user;
  user.shell("cmake -S 'my plate' -B build -G '" + generator + "' && cmake --build build");
  user.require_right_run("build/plate");
  user.require_exact_rebuilds("cmake --build build", "build/plate");
  CHECK_THAT(user.shell("cmake build -DMORE_OPTIONS=--explain && cmake --build build -t smooth"),
             Contains("dependences:"));
}

/// test/projects/caller, and what its sequential twin prints.
class Caller : public User {
 public:
  Caller() {
    receive("test/projects/caller", "my caller");
    expected_ = sequential_output();
  }

  void require_right_run(const std::string& launch) const {
    REQUIRE(shell("TOROID_STATS=stats.json " + launch) == expected_);
    const RegionStats stats = require_distributed(read_stats(home() + "/stats.json"));
    REQUIRE(stats.ranks.size() == 3);
    for (const auto& rank : stats.ranks) CHECK(rank.at("bytes_sent") > 0);
  }

  void change_header() {
    shell("sed -i s/0.25/0.31/ 'my caller/routines/weight.h'");
    REQUIRE(std::exchange(expected_, sequential_output()) != expected_);
  }

  /// What the project's CMakeLists.txt says.
  static inline const std::string kFlags = " -std=gnu2x -DBORDER=2 -DFACTOR=3 ";

 private:
  [[nodiscard]] std::string sequential_output() const {
    return shell("cd 'my caller'; cc" + kFlags +
                 "sequential.c routines/relax.c -o ../plain; ../plain");
  }

  std::string expected_;
};

/// Leaves translated.c, and returns what it should print.
std::string translate_sample(const User& user) {
  user.receive("samples/partitions/coupled.c");
  return user.shell("toroid coupled.c -o translated.c && cc coupled.c -o plain && ./plain");
}

}  // namespace

TEST_CASE("toroid_translate builds a project with Ninja") { check_cmake_project("Ninja"); }

TEST_CASE("toroid_translate builds a project with Make") { check_cmake_project("Unix Makefiles"); }

TEST_CASE("toroid_translate names its misuses") {
  const User user;
  const std::map<std::string, std::string> problems{
      {"missing", "there is no target 'missing'"},
      {"headers", "'headers' compiles nothing"},
      {"program --strict", "unexpected '--strict'"},
      {"program OPTIONS strict", "'strict' does not belong in OPTIONS"}};
  for (const auto& [arguments, message] : problems) {
    write_file(user.home() + "/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.20)\nproject(P C)\nfind_package(Toroid REQUIRED)\n"
               "add_library(headers INTERFACE)\nadd_executable(program main.c)\ntoroid_translate(" +
                   arguments + ")\n");
    CHECK_THAT(user.attempt("cmake -S . -B build").errors, Contains(message));
  }
}

TEST_CASE("toroid-cc is the compiler of a Makefile project") {
  Plate user;
  const std::string make = "make -C 'my plate' -f plain.mk CC=toroid-cc CXX=toroid-c++";
  user.shell(make);
  user.require_right_run("'my plate/plate'");
  user.require_exact_rebuilds(make, "'my plate/plate'");
}

TEST_CASE("toroid-cc is the compiler of a CMake project") {
  const Plate user;
  user.shell(
      "CC=toroid-cc CXX=toroid-c++ cmake -S 'my plate' -B build -G Ninja -DTRANSLATE=OFF && "
      "cmake --build build");
  user.require_right_run("build/plate");
}

TEST_CASE("toroid-cc is the compiler of an Autoconf project") {
  const Plate user;
  user.shell(
      "mv 'my plate' source; autoreconf --install source; mkdir build; cd build\n"
      "../source/configure CC=toroid-cc CXX=toroid-c++ CFLAGS= CXXFLAGS= --prefix=$HOME/plate\n"
      "make install");
  user.require_right_run("plate/bin/plate");
}

TEST_CASE("the plugin builds a Makefile project") {
  Plate user;
  const std::string make =
      "make -C 'my plate' -f plain.mk CC=clang-19 CXX=clang++-19 LINKER=toroid-c++ "
      "MORE_FLAGS=\"-Wall -Werror -fplugin=$PREFIX/lib/toroid-plugin.so\"";
  user.shell(make);
  user.require_right_run("'my plate/plate'");
  user.require_exact_rebuilds(make, "'my plate/plate'");
}

TEST_CASE("toroid_translate builds a library routine and its caller") {
  Caller user;
  const std::string generator = GENERATE("Ninja", "Unix Makefiles");
  user.shell("cmake -S 'my caller' -B build -G '" + generator + "' && cmake --build build");
  user.require_right_run("mpirun -np 3 build/caller");
  CHECK(user.shell("touch before; cmake --build build >&2; find . -name 'relax*' -newer before")
            .empty());
  user.change_header();
  user.shell("cmake --build build");
  user.require_right_run("mpirun -np 3 build/caller");
}

TEST_CASE("toroid-cc builds a library routine and its caller") {
  const Caller user;
  user.shell("cd 'my caller'; export TOROID_CC=mpicc\ntoroid-cc" + Caller::kFlags +
             "-ftoroid-library -ftoroid-header=relax_mpi.h -c routines/relax.c\n"
             "toroid-cc caller.c relax.o -o ../caller");
  user.require_right_run("mpirun -np 3 ./caller");
}

TEST_CASE("output of another version is refused") {
  const Caller user;
  const auto refusal = Contains("another version of toroid");
  translate_sample(user);
  user.shell(R"(sed -i -E 's/(static toroid_region .* = [{])/\19/' translated.c
    toroid-cc translated.c -o program)");
  const Outcome outcome = user.attempt("./program");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.errors, refusal);
  CHECK_THAT(
      user.attempt("toroid --library my*/routines/relax.c -o relax.c --" + Caller::kFlags + R"(
    sed -i '/define TOROID_INTERFACE/s/$/9/' $PREFIX/include/toroid/runtime.h
    TOROID_CC=mpicc toroid-cc -c relax.c)")
          .errors,
      refusal);
  CHECK_THAT(user.shell("readelf --dynamic program"),
             Contains("[libtoroid_runtime.so." + std::to_string(TOROID_INTERFACE) + "]"));
}

TEST_CASE("an installation has no trace of where it was built") {
  const User user;
  const std::string text = user.shell(
      "cd $PREFIX; readelf --dynamic bin/* lib/*.so; cat lib/cmake/Toroid/* lib/pkgconfig/*");
  CHECK_THAT(text, !Contains(TOROID_BINARY_DIR "/") && !Contains(TOROID_SOURCE_DIR "/") &&
                       !Contains("/first/"));
}

TEST_CASE("the runtime alone comes from a git URL, runs on MPICH, and can be installed") {
  const Caller user;
  const std::string expected = translate_sample(user);
  user.shell("cd 'my caller'; toroid --library routines/relax.c -o routines/relax_mpi.c --" +
             Caller::kFlags);
  user.receive("test/projects/cluster");
  for (const char* file : {"CMakeLists.txt", "README.md", "CHANGELOG.md", "LICENSE"})
    user.receive(file, "origin");
  for (const std::string folder : {"cmake", "docs", "include", "samples", "src", "tools"})
    user.receive(folder, "origin/" + folder);
  // From here on, there is no translator.
  user.shell(R"(rm -r "$PREFIX"
    git -C origin init -qb main && git -C origin add .
    git -C origin -c user.name=test -c user.email=test@localhost commit -qm test
    cmake -S . -B build -G Ninja -DTOROID_URL=file://$PWD/origin -DTOROID_BUILD_TRANSLATOR=OFF \
      -DMPI_EXECUTABLE_SUFFIX=.mpich -DCMAKE_BUILD_TYPE=Quick
    cmake --build build --parallel 2)");
  CHECK_THAT(user.shell("ldd build/program"),
             Contains("libmpich") && !Contains("LLVM") && !Contains("isl"));
  user.require_distributed_run("mpirun.mpich -np 3 build/program", expected, 1);
  const Outcome mixed = user.attempt("mpirun.openmpi -np 2 build/program");
  CHECK(mixed.status != 0);
  CHECK(mixed.output.empty());
  CHECK_THAT(mixed.errors, Contains("toroid: error:") && Contains("MPI"));

  user.shell(R"(cmake --install build --prefix first && mv first "$PREFIX" && rm -rf build origin
    cc translated.c $(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --cflags --libs toroid) -o one
    cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH=$PREFIX -DCOMPONENT=runtime && ninja -C build)");
  for (const std::string program : {"./one", "build/program"})
    user.require_distributed_run("mpirun.mpich -np 3 " + program, expected, 1);
  user.require_right_run("mpirun.mpich -np 3 build/caller");
  CHECK_THAT(user.shell("mpirun.mpich -np 2 toroid-calibrate --help"), Contains("usage:"));
  CHECK_THAT(user.attempt("cmake build -DCOMPONENT=translator").errors,
             Contains("no component 'translator'"));
}

TEST_CASE("the Debian package names what it needs, and works") {
  const User user;
  const std::string settings = TOROID_BINARY_DIR "/CPackConfig.cmake";
  require_success({"cpack", "--config", settings, "-B", user.home()});
  CHECK_THAT(user.shell("dpkg-deb --field toroid_*.deb Depends"),
             Contains("clang-19") && Contains("libclang-cpp19") && Contains("libllvm19") &&
                 Contains("libgmp10") && Contains("openmpi-bin") && Contains("libopenmpi3"));
  user.shell(R"(dpkg-deb --extract toroid_*.deb root && rm -r "$PREFIX" && mv root/usr "$PREFIX")");
  const std::string expected = translate_sample(user);
  user.shell("toroid-cc coupled.c -o program; ls $PREFIX/share/zsh/vendor-completions/_toroid");
  CHECK_THAT(user.shell("man toroid-cc"), Contains("--strategy"));
  user.require_distributed_run("mpirun -np 3 ./program", expected, 1);
}

}  // namespace toroid::testing
