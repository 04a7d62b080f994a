#include "commands/relocation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>

namespace toroid {
namespace {

namespace fs = std::filesystem;

/// What the user's own -ffile-prefix-map, or `special`, makes of `path`. The last match counts.
std::string remapped(llvm::StringRef path, const Words& flags, llvm::StringRef special) {
  for (llvm::StringRef flag : llvm::reverse(flags)) {
    if (!flag.consume_front("-ffile-prefix-map=") && !flag.consume_front(special)) continue;
    const auto [from, to] = flag.rsplit('=');
    if (path.consume_front(from)) return (to + path).str();
  }
  return path.str();
}

}  // namespace

Relocation relocate(const std::string& source, const std::set<std::string>& quoted_includes,
                    const Words& flags, const std::string& folder) {
  const std::string name = llvm::sys::path::filename(source).str();
  // Empty, or with a final slash.
  const std::string home = source.substr(0, source.size() - name.size());

  // Deep enough that no "../" leads out to other people's files.
  std::size_t depth = 0;
  for (const llvm::StringRef include : quoted_includes)
    depth = std::max(depth, include.count("../"));
  std::string place = folder + "/source/";
  for (; depth > 0; --depth) place += "_toroid/";
  fs::create_directories(place);

  // The "./" tells these paths from others in the prefix map. A directive cannot escape a letter.
  std::string route = fs::absolute(home + "./");
  if (route.find_first_of("\"\n\r=") != std::string::npos ||
      route.find("??") != std::string::npos) {
    fs::create_directory_symlink(route, folder + "/home");
    route = folder + "/home/";
  }
  for (const std::string& include : quoted_includes)
    if (!include.starts_with('/') && llvm::sys::fs::is_regular_file(route + include))
      create_file(place + include, "#include \"" + route + include + "\"\n");

  Relocation relocation{place + name};
  for (const char* map : {"-fdebug-prefix-map=", "-fmacro-prefix-map="})
    if (const std::string shown = remapped(home, flags, map); shown.find('=') == std::string::npos)
      for (const std::string& actual : {place, route})
        relocation.flags.push_back(map + actual + "=" + shown);
  return relocation;
}

}  // namespace toroid
