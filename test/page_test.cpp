// Opens the report in headless Chromium, from a file and without a network.

#include <llvm/Support/Base64.h>

#include <catch2/catch.hpp>

#include "support/predicted.h"

namespace toroid::testing {
namespace {

namespace json = llvm::json;

/// Loads the page that `arguments` give, and returns the object that `probe`, the body of a script
/// function, returns there. Requires that no script fails.
json::Object inspect(const Words& arguments, const std::string& probe) {
  const TemporaryFolder folder;
  require_success(Words{tool("toroid"), "--report=" + folder / "page.html"} + arguments);
  write_file(folder / "page.html", read_file(folder / "page.html") + R"(<script>
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const press = (name, within = "") =>
  all(`${within} button`).find((button) => button.textContent === name).click();
const answer = JSON.stringify((() => {)" +
                                       probe + R"(})());
document.documentElement.textContent =
  "answer:" + btoa(String.fromCharCode(...new TextEncoder().encode(answer))) + ":";
</script>)");
  const Outcome loaded = run({"chromium", "--headless", "--no-sandbox", "--disable-gpu",
                              "--no-first-run", "--disable-background-networking",
                              "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND",
                              "--enable-logging=stderr", "--user-data-dir=" + folder / "profile",
                              "--dump-dom", "file://" + folder / "page.html"});
  REQUIRE_THAT(loaded.errors, !Catch::Contains(":CONSOLE"));
  std::vector<char> text;
  REQUIRE(!llvm::errorToBool(llvm::decodeBase64(
      llvm::StringRef(loaded.output).split("answer:").second.split(':').first, text)));
  llvm::Expected<json::Value> answer = json::parse({text.data(), text.size()});
  if (!answer) FAIL(llvm::toString(answer.takeError()));
  return *answer->getAsObject();
}

std::string text_in(const json::Object& answer, const std::string& key) {
  return answer.getString(key).value_or("(missing)").str();
}

}  // namespace

TEST_CASE("the page colours iterations and layouts by rank, and steps through the messages") {
  const std::string source = source_path("samples/layouts/one_nest.c");
  Subject subject(source, {.toroid_flags = {"-ftoroid-strategy=as-written"}});
  subject.check(4);
  const json::Object answer = inspect({source, "--size=n=8", "--stats=" + subject.stats_path()}, R"(
    const ranks = (title) => [...document.querySelectorAll(`svg[aria-label^="${title}"] .cell`)]
      .map((cell) => cell.dataset.ranks).join("");
    const moment = () => texts("[data-player=torus] figcaption")[0];
    const first = {selected: all(".candidate")[0].dataset.strategy, a: ranks("A,"), s2: ranks("S2,"),
                   rings: all(".plot circle.crossing").length, marked: all(".distributed").length};
    press("Next");
    const split = {moment: moment(), blocks: all("[data-player=torus] .moving").length};
    press("as-written");
    press("Next");
    return {...first, ...split, single: moment(), movement: texts(".candidate tbody tr")[0],
            measured: texts(".measurement tbody tr")[1], dots: all(".measured").length,
            curves: all(".curve").length - all(".region table")[0].tBodies[0].rows.length,
            fetched: performance.getEntriesByType("resource").length + all("[src], [href]").length};)");
  CHECK(text_in(answer, "selected") == "owner");
  CHECK_THAT(text_in(answer, "a"), Catch::Matches("(0112233){8}"));
  CHECK_THAT(text_in(answer, "s2"), Catch::Matches("(0112233){7}"));
  CHECK(number_in(answer, "rings") == 36);
  CHECK(number_in(answer, "marked") == 7);
  CHECK(number_in(answer, "blocks") == 12);
  CHECK_THAT(text_in(answer, "moment"), Catch::Contains("0 → 1: A[2:3][1]"));
  CHECK_THAT(text_in(answer, "single"), Catch::Contains("j = 1, i = 2 (2 of 38)0 → 1: A[2][1]"));
  CHECK_THAT(text_in(answer, "movement"), Catch::StartsWith("S2, line 24A2: for each j, i36288 B"));
  CHECK(text_in(answer, "measured") == "messages3636");
  CHECK(number_in(answer, "dots") == 1);
  CHECK(number_in(answer, "curves") == 0);
  CHECK(number_in(answer, "fetched") == 0);
}

TEST_CASE("the page draws every candidate of a product, and ticks through its systolic array") {
  const json::Object answer = inspect({source_path("samples/products/reordered.c"),
                                       "--size=n=3,m=3,p=3", "--ranks=9", "--projection=1,1,1"},
                                      R"(
    const names = texts(".region table button");
    const drawn = names.filter((name) => (press(name), all(".plot .cell").length > 0));
    press("cannon");
    press("Next");
    const shifts = texts("[data-player=torus] .moving text").sort().join("");
    press("rectangular");
    const array = "[data-player='systolic array']";
    const busy = Array.from({length: 7}, () => {
      const cells = all(`${array} .busy`).length;
      press("Next", array);
      return cells;
    });
    return {names: names.length, drawn: drawn.length, shifts, busy: busy.join(" "),
            cells: all(`${array} circle`).length};)");
  CHECK(number_in(answer, "names") >= 12);
  CHECK(number_in(answer, "drawn") == number_in(answer, "names"));
  CHECK(text_in(answer, "shifts") == "AAAAAAAAABBBBBBBBB");
  CHECK(number_in(answer, "cells") == 19);
  CHECK(text_in(answer, "busy") == "1 3 6 7 6 3 1");
}

TEST_CASE("source text in the page stays text, and refusals stand at their lines") {
  const TemporaryFolder folder;
  const std::string markup =
      "/* </script><script>window.ran = 1</script> <!-- <img src=x> &lt; {{study}} 計算 */";
  const std::string name = folder / "<b>&\"x\".c";
  write_file(name,
             "\xEF\xBB\xBF" + markup +
                 "\r\nint rand(void); /* \xFF */\r\nvoid f(int n, int *a) {\r\n#pragma scop\r\n"
                 "\tfor (int i = 0; i < n; i++)\r\n\t\ta[i] = rand();\r\n#pragma endscop\r\n}\r\n");
  const json::Object answer = inspect({name}, R"(
    const refusal = all(".refusal")[0];
    return {line: texts(".source code")[0], heading: texts("h1")[0], ran: String(window.ran),
            markup: all("main b, main img, main script").length, refusal: refusal.textContent,
            above: refusal.previousSibling.textContent, marked: all(".sequential").length};)");
  CHECK(text_in(answer, "line") == markup);
  CHECK_THAT(text_in(answer, "heading"), Catch::EndsWith(name));
  CHECK(text_in(answer, "ran") == "undefined");
  CHECK(number_in(answer, "markup") == 0);
  CHECK_THAT(text_in(answer, "refusal"), Catch::Contains("'rand'"));
  CHECK(text_in(answer, "above") == "6\t\ta[i] = rand();");
  CHECK(number_in(answer, "marked") == 4);
}

}  // namespace toroid::testing
