// The page: the source, and then a section for each region.

function sourceSection(file, regions) {
  const listing = html("div", {class: "source", tabindex: 0});
  const own = regions.filter((region) => region.file === file.name);
  const marks = new Map();
  for (const region of own)
    for (let line = region.line; line <= region.last_line; ++line)
      marks.set(line, region.refusal ? "sequential" : "distributed");
  file.text.replace(/^\uFEFF/, "").split(/\r\n|\r|\n/).forEach((text, at) => {
    const line = at + 1;
    listing.append(html("div", {class: marks.get(line) ?? ""},
      html("span", {class: "number"}, line), html("code", {}, text)));
    for (const {refusal, ...region} of own)
      if (refusal && line === (refusal.file === file.name ? refusal.line : region.line))
        listing.append(html("div", {class: "refusal"}, `${refusal.reason}; ${refusal.remedy}`));
  });
  return html("section", {}, html("h3", {}, file.name), listing);
}

function about(row, text) {
  return row.exact ? text : `≈ ${text}`;
}

function candidateTable(region, select) {
  const isChosen = (row) => row.strategy === region.choice.strategy && row.grid === region.choice.grid;
  const note = (row) => (row.offered ? isChosen(row) && "chosen" : "on request");
  return table([
    ["candidate", (row) => html("button", {onclick: () => select(row)}, row.strategy), true],
    ["grid", (row) => row.grid + (row.cyclic > 0 ? `, cyclic(${row.cyclic})` : "")],
    ["time", (row) => duration(row.seconds)],
    ["messages", (row) => about(row, count(row.messages))],
    ["bytes", (row) => about(row, volume(row.bytes))],
    ["entry and exit", (row) => about(row, volume(row.entry_bytes + row.exit_bytes))],
    ["memory a rank", (row) => volume(row.memory_bytes)],
    ["", note, true],
  ], region.candidates);
}

function movementTable(movements) {
  if (movements.length === 0) return html("p", {}, "No statement reads from another rank.");
  return table([
    ["statement", (row) => `${row.statement}, line ${row.line}`, true],
    ["reads", (row) => row.array, true],
    ["loop level", (row) => `${row.level}: ${row.when}`, true],
    ["messages", (row) => about(row, count(row.messages))],
    ["bytes", (row) => about(row, volume(row.bytes))],
    ["cost", (row) => duration(row.seconds)],
    ["first routes", (row) => row.routes.slice(0, 3).map(
      ({from, to, sections}) => html("div", {}, `${from} → ${to}: ${sections}`)), true],
  ], movements);
}

function measuredSection(run) {
  const rows = [
    ["time", "seconds", duration], ["messages", "messages", count], ["bytes", "bytes", volume],
    ["entry", "entry_bytes", volume], ["exit", "exit_bytes", volume],
  ];
  const from = (values) => ([, key, format]) => (key in values ? format(values[key]) : "–");
  return html("div", {class: "measurement"}, html("h3", {}, "Measured beside predicted"),
    html("p", {class: "note"}, `${run.strategy} on ${run.grid}, ${settings(run.sizes) || "fixed sizes"}` +
      `; the mean of ${count(run.calls)} call${run.calls === 1 ? "" : "s"}`),
    table([["", ([name]) => name, true], ["measured", from(run)],
           ["predicted", from(run.predicted ?? {})]], rows));
}

function candidateSection(candidate) {
  const sketch = {iterations: [], arrays: [], frames: [], ...candidate.sketch};
  const ranks = [...Array(sketch.grid.reduce((product, side) => product * side)).keys()];
  const figures = (heading, items, note) => items.length > 0 && html("div", {},
    html("h3", {}, heading), note && html("p", {class: "note"}, note),
    html("div", {class: "figures"}, items));
  const players = [sketch.frames.length > 0 && torusFigure(sketch),
                   sketch.systolic && systolicFigure(sketch.systolic)].filter(Boolean);
  return html("div", {class: "candidate", "data-strategy": candidate.strategy},
    html("h3", {}, `${candidate.strategy}, in a small case`),
    html("p", {class: "note"}, settings(sketch.sizes) || "Fixed sizes", "; ranks:",
      ranks.map((rank) => [" ", swatch(colour(rank), rank)])),
    !candidate.sketch.frames && html("p", {},
      "The sizes are fixed, and there are too many blocks to draw. Make them smaller with -D."),
    html("div", {class: "figures"},
      figures("Iterations", sketch.iterations.map(plotFigure),
        "Bold dependences cross ranks."),
      figures("Layouts", sketch.arrays.map(plotFigure), "Stripes mark an element that several ranks have.")),
    figures("Through time", players),
    candidate.movements && [html("h3", {}, "What each statement gets from other ranks"),
                            movementTable(candidate.movements)],
    html("h3", {}, "The mapping"), html("pre", {}, candidate.description.join("\n")));
}

function regionSection(region) {
  const heading = html("h2", {}, `${region.file}, line ${region.line}`);
  if (region.refusal)
    return html("section", {class: "region"}, heading,
      html("p", {}, `Stays sequential: ${region.refusal.reason}.`),
      html("p", {class: "note"}, `Remedy: ${region.refusal.remedy}.`));

  const [chart, detail] = [html("div"), html("div")];
  const candidates = candidateTable(region, select);
  function select(candidate) {
    candidates.querySelectorAll("tbody tr").forEach((row, at) =>
      row.classList.toggle("selected", region.candidates[at] === candidate));
    chart.replaceChildren(scalingFigure(region, candidate) ?? "");
    detail.replaceChildren(candidateSection(candidate));
  }
  const offered = region.candidates.filter((candidate) => candidate.offered);
  select(offered.find((candidate) => candidate.grid !== "1x1") ?? offered[0]);

  const illegal = Object.entries(region.illegal);
  return html("section", {class: "region"}, heading,
    html("p", {}, [settings(region.sizes), `${count(region.ranks)} rank${region.ranks === 1 ? "" : "s"}`]
      .filter(Boolean).join(" on "), `. The runtime would choose ${region.choice.strategy} on ` +
      `${region.choice.grid}, for ${duration(region.choice.seconds)}.`),
    region.failed_check && html("p", {},
      `At these sizes the original loops would run, since it is not true that ${region.failed_check}.`),
    html("div", {class: "figures"}, candidates, chart,
      region.measured && measuredSection(region.measured)),
    detail,
    illegal.length > 0 && html("details", {}, html("summary", {}, "Strategies that do not apply"),
      table([["strategy", ([name]) => name, true], ["why", ([, why]) => why, true]], illegal)));
}

const study = JSON.parse(document.getElementById("study").textContent);
document.title = `${study.files[0].name}: toroid report`;
document.body.append(html("main", {},
  html("h1", {}, `How toroid distributes ${study.files[0].name}`),
  study.regions.length === 0 && html("p", {}, "The file has no regions."),
  study.files.map((file) => sourceSection(file, study.regions)),
  study.regions.map(regionSection)));
for (const listing of document.querySelectorAll(".source"))
  listing.scrollTop = (listing.querySelector(".distributed, .sequential")?.offsetTop ?? 0) - 40;
