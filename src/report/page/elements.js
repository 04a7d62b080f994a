// Building blocks. Everything from the study goes in as a text node or an attribute, never as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function canvas(width, height, label, ...children) {
  const viewBox = `0 0 ${width} ${height}`;
  return svg("svg", {width, height, viewBox, role: "img", "aria-label": label}, children);
}

// `columns` are [heading, cell of a row, whether it is text].
function table(columns, rows) {
  const style = (isText) => (isText ? {class: "text"} : {});
  return html("div", {class: "scroll"}, html("table", {},
    html("thead", {}, html("tr", {},
      columns.map(([heading, , isText]) => html("th", style(isText), heading)))),
    html("tbody", {}, rows.map((row) => html("tr", {},
      columns.map(([, cell, isText]) => html("td", style(isText), cell(row))))))));
}

// The golden angle keeps neighbouring numbers far apart in hue.
function colour(index, lightness = 72) {
  return `hsl(${(210 + index * 137.5) % 360} 62% ${lightness - 9 * (Math.floor(index / 8) % 2)}%)`;
}

function swatch(fill, name) {
  return html("span", {class: "key"},
    html("span", {class: "swatch", style: `background: ${fill}`}), name);
}

function scaled(value, units) {
  const [size, unit] = units.findLast(([least]) => value >= least) ?? units[0];
  return `${Number((value / size).toPrecision(3))} ${unit}`;
}

function duration(seconds) {
  if (seconds === null) return "too much memory";
  return seconds === 0 ? "0" : scaled(seconds, [[1e-6, "µs"], [1e-3, "ms"], [1, "s"]]);
}

function volume(bytes) {
  return scaled(bytes, [[1, "B"], [1e3, "kB"], [1e6, "MB"], [1e9, "GB"], [1e12, "TB"]]);
}

function count(number) {
  return Math.round(number).toLocaleString("en-US");
}

function settings(sizes) {
  return Object.entries(sizes).map(([name, value]) => `${name} = ${value}`).join(", ");
}

// A line from one point to another that stops `gap` short of both, with a head.
function arrow([x0, y0], [x1, y1], gap, style) {
  const length = Math.hypot(x1 - x0, y1 - y0);
  const [dx, dy] = [(x1 - x0) / length, (y1 - y0) / length];
  const [x, y] = [x1 - gap * dx, y1 - gap * dy];
  const barb = (side) => `${x - 4 * dx + side * 2.5 * dy} ${y - 4 * dy - side * 2.5 * dx}`;
  return svg("path", {
    class: style,
    d: `M${x0 + gap * dx} ${y0 + gap * dy} L${x} ${y} M${barb(1)} L${x} ${y} L${barb(-1)}`,
  });
}

// A block that travels along `path` when it appears, and rests at `share` of the way.
function token(path, share, ...shapes) {
  const style = `offset-path: path("${path}"); offset-rotate: 0deg; offset-distance: ${share}%`;
  return svg("g", {class: "moving", style}, shapes);
}

// A figure that steps through `frames` pictures. `draw` gives the picture and caption of one.
function player(name, frames, draw) {
  const stage = html("div");
  const caption = html("figcaption");
  const slider = html("input", {
    type: "range", min: 0, max: frames - 1, value: 0, "aria-label": `step of the ${name}`,
    oninput: () => show(Number(slider.value)),
  });
  const step = (by) => show((Number(slider.value) + by + frames) % frames);
  let timer = null;
  const play = html("button", {onclick: toggle}, "Play");

  function show(frame) {
    const [picture, words] = draw(frame);
    slider.value = frame;
    stage.replaceChildren(picture);
    caption.replaceChildren(html("span", {}, words));
  }

  function toggle() {
    clearInterval(timer);
    timer = timer ? null : setInterval(() => (stage.isConnected ? step(1) : toggle()), 1000);
    play.textContent = timer ? "Pause" : "Play";
  }

  show(0);
  return html("figure", {class: "player", "data-player": name}, stage,
    html("div", {class: "controls"},
      html("button", {onclick: () => step(-1)}, "Back"), play,
      html("button", {onclick: () => step(1)}, "Next"), slider),
    caption);
}
