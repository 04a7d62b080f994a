// The pictures of one candidate.

// Iterations or elements in a plane, each in the colours of its ranks.
function plotFigure(plot) {
  const {rows, columns} = plot;
  const side = Math.min(20, 204 / Math.max(rows.values.length, columns.values.length));
  const [left, top] = [44, 30];
  const centre = (row, column) => [left + (column + 0.5) * side, top + (row + 0.5) * side];
  const cells = plot.ranks.map((ranks, at) => {
    const [row, column] = [Math.floor(at / columns.values.length), at % columns.values.length];
    const where = [[rows, row], [columns, column]].filter(([axis]) => axis.name)
      .map(([axis, index]) => `${axis.name} = ${axis.values[index]}`).join(", ");
    const stripe = (side - 1) / ranks.length;
    return ranks.length > 0 && svg("g", {class: "cell", "data-ranks": ranks.join(" ")},
      svg("title", {}, `${where}: rank ${ranks.join(", ")}`),
      ranks.map((rank, index) => svg("rect", {
        x: left + column * side + index * stripe, y: top + row * side,
        width: stripe, height: side - 1, fill: colour(rank),
      })));
  });
  // A ring stands for a value from the same iteration of another statement, on another rank.
  const arrows = plot.arrows.map(({from, to, crosses}) => {
    const [style, [cx, cy]] = [crosses ? "arrow crossing" : "arrow", centre(...to)];
    return String(from) === String(to) ? svg("circle", {class: style, cx, cy, r: side / 6})
                                       : arrow(centre(...from), [cx, cy], 2.5, style);
  });
  const ends = (axis) => (axis.name ? [...new Set([0, axis.values.length - 1])] : []);
  const [width, height] = [columns.values.length * side, rows.values.length * side];
  return html("figure", {class: "plot"},
    canvas(left + width + 12, top + height + 4, plot.title, cells, arrows,
      svg("text", {x: left + width / 2, y: 7}, columns.name),
      svg("text", {x: left - 6, y: top + height / 2, class: "end"},
        rows.values.length > 2 && rows.name),
      ends(columns).map((at) => svg("text", {x: centre(0, at)[0], y: top - 9}, columns.values[at])),
      ends(rows).map((at) =>
        svg("text", {x: left - 6, y: centre(at, 0)[1], class: "end"}, rows.values[at]))),
    html("figcaption", {}, plot.title));
}

// The grid of ranks, with the messages of one moment on their way.
function torusFigure(sketch) {
  const [rows, columns, layers] = sketch.grid;
  // A column of ranks lies on its side, and layers stand next to each other.
  const isLine = columns === 1 && layers === 1;
  const [across, down] = isLine ? [rows, 1] : [columns, rows];
  const pitch = across * layers > 8 ? 64 : 104;
  const margin = isLine ? 84 : 60;
  const place = (rank) => [
    60 + pitch * (rank % across + Math.floor(rank / (across * down)) * (across + 0.4)),
    margin + pitch * (Math.floor(rank / across) % down)];
  const ranks = [...Array(rows * columns * layers).keys()];
  const [right, bottom] = place(ranks.length - 1);

  const wires = () => ranks.map((rank) => {
    const [x, y] = place(rank);
    const reach = Math.min(pitch / 2, 44);
    return svg("path", {
      class: "rule",
      d: (across > 1 ? `M${x - reach} ${y} h${reach + pitch / 2} ` : "") +
         (across > 1 && rank % across > 0 ? `M${x} ${y} h${-pitch / 2} ` : "") +
         (down > 1 ? `M${x} ${y - pitch / 2} v${pitch}` : ""),
    });
  });
  const nodes = () => ranks.map((rank) => {
    const [x, y] = place(rank);
    return svg("g", {class: "rank"}, svg("circle", {cx: x, cy: y, r: 15, fill: colour(rank)}),
      svg("text", {x, y, class: "label"}, rank));
  });
  // Each message bends to its own left, so that the two directions do not overlap.
  const route = ({from, to}) => {
    const [[x0, y0], [x1, y1]] = [place(from), place(to)];
    const bend = Math.min(0.4, 110 / Math.hypot(x1 - x0, y1 - y0));
    return `M${x0} ${y0} Q${(x0 + x1) / 2 + bend * (y1 - y0)} ${(y0 + y1) / 2 - bend * (x1 - x0)} ` +
           `${x1} ${y1}`;
  };
  const words = (message) => `${message.from} → ${message.to}: ${message.sections}`;

  return player("torus", sketch.frames.length, (at) => {
    const {label, messages} = sketch.frames[at];
    const blocks = messages.map((message) => {
      const name = message.arrays.length > 9 ? `${message.arrays.slice(0, 8)}…` : message.arrays;
      const width = 10 + 7 * name.length;
      // A block that has come far rests near its goal, clear of those between neighbours.
      const [[x0, y0], [x1, y1]] = [place(message.from), place(message.to)];
      return token(route(message), Math.hypot(x1 - x0, y1 - y0) > 1.5 * pitch ? 82 : 60,
        svg("title", {}, `${words(message)}, ${volume(message.bytes)}`),
        svg("rect", {
          class: "token", x: -width / 2, y: -8, width, height: 16, rx: 3, fill: colour(message.from),
        }),
        svg("text", {class: "label"}, name));
    });
    const listed = 4;
    return [
      canvas(right + 60, bottom + margin, "the grid of ranks", wires(),
        messages.map((message) => svg("path", {class: "link", d: route(message)})), nodes(), blocks),
      [html("b", {}, label), ` (${at + 1} of ${sketch.frames.length}` +
         `${sketch.has_more_frames ? "; later ones are left out" : ""})`,
       messages.slice(0, listed).map((message) => html("div", {}, words(message))),
       messages.length > listed && `and ${messages.length - listed} more`]];
  });
}

// The cells of a systolic array. In each tick, values move into the cells that compute.
function systolicFigure(array) {
  const [xs, ys] = [0, 1].map((axis) => array.cells.map((cell) => cell.at[axis]));
  const [top, left] = [Math.min(...xs), Math.min(...ys)];
  const [down, across] = [Math.max(...xs) - top, Math.max(...ys) - left];
  const pitch = Math.min(44, 380 / (Math.max(down, across) + 2));
  const place = ([x, y]) => [(y - left + 1) * pitch, (x - top + 1) * pitch];
  const before = (cell, step) => [cell.at[0] - step[0], cell.at[1] - step[1]];
  const cellAt = new Map(array.cells.map((cell) => [String(cell.at), cell]));
  const moving = array.flows.filter(({step}) => step[0] !== 0 || step[1] !== 0);
  const steps = [...new Map(moving.map(({step}) => [String(step), step])).values()];
  const names = [...new Set(moving.map((flow) => flow.array))];
  const shade = (name) => colour(names.indexOf(name) + 3, 42);
  const ticks = [...new Set(array.cells.flatMap((cell) => cell.ticks))].sort((a, b) => a - b);

  return player("systolic array", ticks.length, (frame) => {
    const isBusy = (cell) => cell.ticks.includes(ticks[frame]);
    const links = array.cells.map((cell) => steps.map((step) => {
      const source = cellAt.get(String(before(cell, step)));
      return source && arrow(place(source.at), place(cell.at), 0.3 * pitch,
        source.rank === cell.rank ? "link" : "link crossing");
    }));
    const cells = array.cells.map((cell) => svg("circle", {
      class: isBusy(cell) ? "token busy" : "idle", r: 0.25 * pitch, fill: colour(cell.rank),
      cx: place(cell.at)[0], cy: place(cell.at)[1],
    }, svg("title", {}, `cell (${cell.at.join(", ")}), rank ${cell.rank}`)));
    const values = array.cells.filter(isBusy).map((cell) => moving.map((flow, index) => token(
      `M${place(before(cell, flow.step)).join(" ")} L${place(cell.at).join(" ")}`,
      62 - 20 * moving.slice(0, index).filter(({step}) => String(step) === String(flow.step)).length,
      svg("rect", {x: -3, y: -3, width: 6, height: 6, fill: shade(flow.array)}))));
    return [
      canvas((across + 2) * pitch, (down + 2) * pitch, array.title, links, cells, values),
      [html("b", {}, `Tick ${frame + 1} of ${ticks.length}`), `. ${array.title} Red links are cut.`,
       names.map((name) => swatch(shade(name), name))]];
  });
}

// Predicted time against ranks, both on logarithmic scales.
function scalingFigure(region, selected) {
  const curves = region.candidates.map((candidate) =>
    candidate.scaling.filter((point) => point.seconds > 0));
  const run = region.measured;
  const measured = run?.seconds > 0 ? [{ranks: run.ranks, seconds: run.seconds}] : [];
  const points = [...curves.flat(), ...measured];
  if (points.length === 0) return null;
  const times = points.map((point) => Math.log10(point.seconds));
  const lowest = Math.floor(Math.min(...times));
  const highest = Math.max(lowest + 1, Math.ceil(Math.max(...times)));
  const doublings = Math.max(1, ...points.map((point) => Math.log2(point.ranks)));
  const [left, right, top, bottom] = [56, 380, 10, 200];
  const x = (ranks) => left + (right - left) * Math.log2(ranks) / doublings;
  const y = (seconds) => bottom - (bottom - top) * (Math.log10(seconds) - lowest) / (highest - lowest);
  const powers = (base, first, last, by) =>
    Array.from({length: Math.floor((last - first) / by) + 1}, (_, at) => base ** (first + at * by));

  return html("figure", {class: "scaling"},
    canvas(right + 24, bottom + 36, "predicted time against ranks",
      powers(10, lowest, highest, Math.ceil((highest - lowest) / 8)).map((seconds) => [
        svg("path", {class: "rule", d: `M${left} ${y(seconds)} H${right}`}),
        svg("text", {x: left - 6, y: y(seconds), class: "end"}, duration(seconds))]),
      powers(2, 0, doublings, Math.ceil(doublings / 7)).map((ranks) =>
        svg("text", {x: x(ranks), y: bottom + 12}, count(ranks))),
      svg("text", {x: (left + right) / 2, y: bottom + 28}, "ranks"),
      curves.map((curve, at) => svg("polyline", {
        class: "curve", fill: "none", stroke: colour(at, 48), "stroke-linecap": "round",
        "stroke-width": region.candidates[at] === selected ? 3.5 : 1.3,
        points: curve.map((point) => `${x(point.ranks)},${y(point.seconds)}`).join(" "),
      }, svg("title", {}, region.candidates[at].strategy))),
      measured.map((point) => [
        svg("circle", {class: "measured", cx: x(point.ranks), cy: y(point.seconds), r: 4,
                       fill: "currentColor"}),
        svg("text", {x: x(point.ranks), y: y(point.seconds) - 12}, "measured")])),
    html("figcaption", {style: "max-width: 25rem"}, "Predicted time of one call:",
      region.candidates.map((candidate, at) => [" ", swatch(colour(at, 48), candidate.strategy)])));
}
