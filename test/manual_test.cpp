// The manual's commands are run, and its reference is compared with the tools.

#include <llvm/ADT/StringExtras.h>

#include <catch2/catch.hpp>
#include <filesystem>
#include <regex>
#include <set>

#include "support/user.h"

namespace toroid::testing {
namespace {

using Catch::Contains;

/// A fenced block. One in `sh` is run, and one in `text` has lines that the last run printed. One
/// in `bash` needs root, a cluster, an idle machine or another tool.
struct Block {
  std::string language;
  std::string text;
};

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  bool is_inside = false;
  const std::string text = read_file(source_path(page));
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (line.consume_front("```")) {
      is_inside = !is_inside;
      if (is_inside) blocks.push_back({line.str(), ""});
    } else if (is_inside) {
      blocks.back().text += line.str() + "\n";
    }
  }
  return blocks;
}

/// The first group of each match.
std::set<std::string> matches(const std::string& text, const std::string& pattern) {
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

/// Saves each block whose first line is a comment with just a file's name.
void save_files(const User& user, const std::string& page) {
  for (const Block& block : blocks_of(page))
    for (const std::string& name : matches(block.text, R"(^(?:/\*|#) ([\w.]+)(?: \*/)?\n)"))
      write_file(user.home() + "/" + name, block.text);
}

std::string help() { return run({tool("toroid"), "--help"}).output; }

std::set<std::string> options_in_help() { return matches(help(), R"(\n  (--?[a-z-]+))"); }

}  // namespace

TEST_CASE("the commands of the manual work, and their programs distribute") {
  const std::string page =
      GENERATE("docs/tutorial.md", "docs/builds.md", "docs/usage.md", "docs/pluto.md");
  const User user;
  save_files(user, "docs/tutorial.md");
  save_files(user, page);
  const std::string stats = user.home() + "/stats.json";
  std::string printed;
  int launches = 0;
  for (const Block& block : blocks_of(page)) {
    INFO(page << "\n" << block.text);
    if (block.language == "text") CHECK_THAT(printed, Contains(block.text));
    if (block.language != "sh") continue;
    std::filesystem::remove(stats);
    printed = user.shell(
        "exec 2>&1; set -o pipefail; export TOROID_DISTRIBUTE=always "
        "TOROID_STATS=$PWD/stats.json\n" +
        block.text);
    if (block.text.find("mpirun") == std::string::npos) continue;
    ++launches;
    CHECK(require_distributed(read_stats(stats)).ranks.at(1).at("exit_bytes") > 0);
  }
  CHECK(launches > 0);
}

TEST_CASE("the reference and the man page have each option and each variable") {
  const std::string reference = read_file(source_path("docs/usage.md"));
  const std::string man_page = User().shell("LC_ALL=C MANWIDTH=300 man --warnings toroid-cc 2>&1");
  CHECK_THAT(man_page, Catch::StartsWith("TOROID(1)"));

  CHECK(matches(reference, R"((?:\n\| |`, )`(--?[a-z-]+))") == options_in_help());
  CHECK(matches(man_page, R"(\n {7}(--?[a-z-]+)[ =\n])") == options_in_help());

  std::set<std::string> variables;
  for (const char* file :
       {"src/runtime/settings.cpp", "src/cost/machine_file.h", "tools/toroid_cc.cpp"})
    variables.merge(matches(read_file(source_path(file)), R"re("(TOROID_[A-Z_]+)")re"));
  variables.erase("TOROID_DRIVER_DEPTH");
  CHECK(matches(reference, R"((?:\n\| |`, )`(TOROID_[A-Z_]+))") == variables);
  CHECK(matches(man_page, "(TOROID_[A-Z_]+)") == variables);
}

TEST_CASE("each link of the manual leads somewhere") {
  namespace fs = std::filesystem;
  std::vector<fs::path> pages{source_path("README.md")};
  for (const auto& entry : fs::directory_iterator(source_path("docs")))
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  for (const fs::path& page : pages)
    for (const llvm::StringRef link : matches(read_file(page), R"(\]\(([\w./#-]+)\))")) {
      INFO(page << " links to " << link.str());
      const auto [file, anchor] = link.split('#');
      const fs::path target = file.empty() ? page : page.parent_path() / file.str();
      REQUIRE(fs::exists(target));
      if (anchor.empty()) continue;
      std::set<std::string> anchors;
      for (const llvm::StringRef heading : matches(read_file(target), R"(\n#+ (.*))"))
        anchors.insert(
            std::regex_replace(std::regex_replace(heading.lower(), std::regex(R"([^\w -])"), ""),
                               std::regex(" "), "-"));
      CHECK(anchors.contains(anchor.str()));
    }
}

TEST_CASE("Bash completes options and their values") {
  const User user;
  const auto complete = [&](const std::string& line) {
    return user.shell(
        "source $PREFIX/share/bash-completion/completions/toroid-cc; COMP_LINE='" + line +
        "'; COMP_POINT=${#COMP_LINE}; _toroid ${COMP_LINE%% *}; echo ${COMPREPLY[*]}");
  };
  CHECK(complete("toroid in.c --str") == "--strategy= --strict\n");
  CHECK(complete("toroid in.c --strategy=can") == "cannon\n");
  CHECK(complete("toroid --what-if=j") == "json\n");
  CHECK(complete("toroid --diagnostics=") == "text json\n");
  CHECK(complete("toroid-c++ -O2 -ftoroid-reas") == "-ftoroid-reassociate\n");
  CHECK(complete("toroid-cc -ftoroid-strategy=pipe") == "pipeline\n");
  CHECK(complete("toroid in") == "\n");
}

TEST_CASE("Zsh completes options and their values") {
  const User user;
  // zpty gives an interactive shell a terminal. Each line then echoes what was completed.
  write_file(user.home() + "/drive.zsh", R"(
    zmodload zsh/zpty
    zpty shell zsh -f
    zpty -w shell 'fpath+=$PREFIX/share/zsh/site-functions; autoload compinit; compinit -u -D'
    for line in 'toroid --reas' 'toroid --strategy=can' 'toroid-cc -ftoroid-stri'; do
      zpty -w shell "$line"$'\t\C-aecho >>completed '
    done
    zpty -w shell exit
    zpty -r shell >/dev/null
    cat completed)");
  CHECK(user.shell("EDITOR=emacs VISUAL= TERM=xterm zsh -f drive.zsh") ==
        "toroid --reassociate\ntoroid --strategy=cannon\ntoroid-cc -ftoroid-strict\n");
}

}  // namespace toroid::testing
