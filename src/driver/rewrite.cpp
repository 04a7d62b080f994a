#include "driver/rewrite.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "emit/code.h"

namespace toroid {
namespace {

std::string line_directive(const Text& text, std::size_t offset) {
  const LineMark mark = line_at(text, offset);
  return "#line " + std::to_string(mark.line) + " " + string_literal(mark.file) + "\n";
}

class Rewriter {
 public:
  Rewriter(const std::vector<Text>& texts, std::vector<Edit> edits)
      : texts_(&texts), edits_(std::move(edits)), is_copied_(texts.size()) {
    for (const Edit& edit : edits_) is_copied_[edit.span.text] = true;
    // A copy hides its `#pragma once` from the compiler, so each later include of it must go too.
    for (bool changed = true; changed;) {
      changed = false;
      for (std::size_t text = 0; text < texts.size(); ++text) {
        const bool was_copied = is_copied_[text];
        is_copied_[text] =
            was_copied || std::ranges::any_of(texts[text].includes, [&](const Include& include) {
              return replaces(include);
            });
        if (is_copied_[text] && texts[text].pragma_once)
          changed |= once_only_.insert(texts[text].path).second;
        changed |= is_copied_[text] != was_copied;
      }
    }
  }

  [[nodiscard]] std::string render(std::size_t position) const {
    const Text& text = (*texts_)[position];
    std::vector<Edit> own;
    std::ranges::copy_if(edits_, std::back_inserter(own),
                         [&](const Edit& edit) { return edit.span.text == position; });
    for (const Include& include : text.includes) {
      if (replaces(include))
        own.push_back({include.span, include.entered ? render(*include.entered) + "\n" : ""});
      else if (position != 0 && include.is_beside)
        own.push_back({include.span, "#include \"" + include.path +
                                         "\""});  // It is no longer beside its includer.
    }
    if (position != 0 && text.pragma_once) own.push_back({*text.pragma_once, ""});
    std::ranges::stable_sort(
        own, {}, [](const Edit& edit) { return std::pair(edit.span.begin, edit.span.end); });

    std::string result = line_directive(text, 0);
    // A byte-order mark may only come first in a file.
    std::size_t copied = text.contents.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    for (const auto& [span, replacement] : own) {
      result += text.contents.substr(copied, span.begin - copied) + replacement;
      copied = span.end;
      const bool moves_lines =
          replacement.ends_with('\n') ||
          llvm::StringRef(text.contents).slice(span.begin, span.end).contains('\n');
      if (moves_lines)
        result += (replacement.ends_with('\n') ? "" : "\n") + line_directive(text, span.end);
    }
    return result + text.contents.substr(copied);
  }

 private:
  [[nodiscard]] bool replaces(const Include& include) const {
    return include.entered ? is_copied_[*include.entered] : once_only_.contains(include.path);
  }

  const std::vector<Text>* texts_;
  std::vector<Edit> edits_;
  std::vector<bool> is_copied_;
  std::set<std::string> once_only_;
};

}  // namespace

LineMark line_at(const Text& text, std::size_t offset) {
  const auto later = std::ranges::upper_bound(text.marks, offset, {}, &LineMark::offset);
  const LineMark last = later == text.marks.begin() ? LineMark{0, 1, text.name} : *(later - 1);
  const std::size_t lines = llvm::StringRef(text.contents).slice(last.offset, offset).count('\n');
  return {offset, last.line + static_cast<long>(lines), last.file};
}

std::vector<Edit> as_edits(std::vector<Wrap> wraps) {
  std::ranges::stable_sort(wraps, std::greater{},
                           [](const Wrap& wrap) { return wrap.span.end - wrap.span.begin; });
  std::vector<Edit> edits;
  for (const auto& [span, before, after] : llvm::reverse(wraps))
    if (!after.empty()) edits.push_back({{span.text, span.end, span.end}, after});
  for (const auto& [span, before, after] : wraps)
    edits.push_back({{span.text, span.begin, span.begin}, before});
  return edits;
}

bool is_in_output(const std::vector<Text>& texts, std::size_t text) {
  // A file comes after the one that includes it.
  for (std::size_t includer = text; includer-- > 0;)
    if (std::ranges::count(texts[includer].includes, text, &Include::entered) > 0) text = includer;
  return text == 0;
}

std::string apply_edits(const std::vector<Text>& texts, std::vector<Edit> edits) {
  return Rewriter(texts, std::move(edits)).render(0);
}

}  // namespace toroid
