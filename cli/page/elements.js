// The page is built only through these, so that text from a history stays text.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(3)) {
    if (child || child === 0) node.append(child);
  }
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function line(kind, x1, y1, x2, y2) {
  return svg("line", { class: kind, x1, y1, x2, y2 });
}

export function label(kind, x, y, text, anchor = "middle") {
  return svg("text", { class: kind, x, y, "text-anchor": anchor }, text);
}

// It curves to its left by `bend`, and stops `gap` short of both points.
export function arrow([x1, y1], [x2, y2], text, gap, bend = 0) {
  const length = Math.hypot(x2 - x1, y2 - y1) || 1;
  const [leftX, leftY] = [(y2 - y1) / length, (x1 - x2) / length];
  const [x, y] = [(x1 + x2) / 2 + leftX * bend, (y1 + y2) / 2 + leftY * bend];
  const inward = (fromX, fromY) => {
    const part = gap / (Math.hypot(x - fromX, y - fromY) || 1);
    return [fromX + (x - fromX) * part, fromY + (y - fromY) * part];
  };
  const tip = inward(x2, y2);
  const angle = (Math.atan2(y2 - y, x2 - x) * 180) / Math.PI;
  const [textX, textY] = [x - leftX * bend * 0.3, y - leftY * bend * 0.3];
  return svg(
    "g",
    { class: "edge" },
    svg("path", { class: "arrow", d: `M${inward(x1, y1)} Q${x},${y} ${tip}` }),
    svg("path", {
      class: "arrowhead",
      d: "M1,0 L-9,-4 L-9,4 Z",
      transform: `translate(${tip}) rotate(${angle})`,
    }),
    label("arrow-label halo", textX, textY + (bend ? 4 : -5), text),
  );
}

export function badge(verdict, text = verdict) {
  return html("span", { class: `verdict ${verdict}` }, text);
}

export function table(rows) {
  return html(
    "table",
    {},
    rows.map((cells) =>
      html(
        "tr",
        {},
        cells.map((cell) => html("td", {}, cell)),
      ),
    ),
  );
}

export function paragraphs(text) {
  return text.split("\n").map((sentence) => html("p", {}, sentence));
}

// Fills the bar with buttons of which one is pressed, unless there is no choice.
export function offer(bar, names, show, first = 0) {
  const choose = (chosen) => {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === chosen));
    show(chosen);
  };
  const buttons = names.map((name, index) =>
    html("button", { onclick: () => choose(index) }, name),
  );
  if (buttons.length > 1) bar.prepend(...buttons);
  choose(first);
}

// For the picture that is showing. `keys` has a function for each key's name.
export function listen(keys, redraw) {
  window.onresize = redraw;
  document.onkeydown = (event) => {
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]();
  };
}
