// A run of a model as a sequence diagram. Time runs down the page.
import { arrow, html, line, listen, svg } from "./elements.js";

const GUTTER = 44;
const STOPS = new Set(["crash", "kill"]);
const CLIENT = /^(client|writer|reader)\b/;

function lanesOf(steps) {
  const actors = steps.flatMap((step) => [
    step.actor,
    ...(step.tells ?? []).map((told) => told.actor),
  ]);
  const byName = new Intl.Collator("en", { numeric: true }).compare;
  const side = (actor) => (actor.startsWith("reader") ? 2 : CLIENT.test(actor) ? 0 : 1);
  return [...new Set(actors)].sort((a, b) => side(a) - side(b) || byName(a, b));
}

// A row for each step, and one for each other instant that a step names.
function rowsOf(steps) {
  const rows = steps.map((step, index) => ({ time: step.time ?? index + 1, step, index }));
  const instants = new Map(rows.map((row) => [row.time, null]));
  for (const span of steps.flatMap((step) => step.spans ?? [])) {
    for (const time of [span.from, span.to]) {
      if (!instants.has(time) || (span.kind === "timestamp" && !instants.get(time))) {
        instants.set(time, { time, labels: new Set() });
      }
    }
    if (span.kind === "timestamp") instants.get(span.from).labels.add(span.label);
  }
  return [...[...instants.values()].filter(Boolean), ...rows].sort((a, b) => a.time - b.time);
}

function drawSpans(steps, x, yOfStep, yOfTime) {
  const bar = (kind, left, top, bottom) =>
    svg("rect", {
      class: `span ${kind}`,
      x: left,
      y: top,
      width: 8,
      height: Math.max(bottom - top, 1),
      rx: 3,
    });
  const picked = new Map();
  return steps.flatMap((step, index) =>
    (step.spans ?? []).map(({ kind, from, to }) => {
      const lane = x(step.actor);
      if (kind === "clock") return bar(kind, lane + 6, yOfTime(from) - 5, yOfTime(to) + 5);
      if (kind === "wait")
        return bar(kind, lane - 14, yOfStep(picked.get(from) ?? index) - 5, yOfStep(index) + 5);
      if (!picked.has(from)) picked.set(from, index);
      const y = yOfTime(from);
      return [
        line("stamp", GUTTER, y, x(null), y),
        svg("circle", { class: "stamp-dot", cx: lane, cy: y, r: 4 }),
      ];
    }),
  );
}

function drawFaults(steps, x, y, bottom) {
  return steps.map((step, index) => {
    if (!STOPS.has(step.action)) return null;
    const back = steps.findIndex(
      (other, later) =>
        later > index &&
        other.actor === step.actor &&
        step.action === "crash" &&
        other.action === "restart",
    );
    const [lane, top] = [x(step.actor), y(index)];
    return [
      line("down", lane, top, lane, back < 0 ? bottom : y(back)),
      line("cross", lane - 8, top - 8, lane + 8, top + 8),
      line("cross", lane - 8, top + 8, lane + 8, top - 8),
    ];
  });
}

function drawMessages(steps, x, y, width) {
  return steps.map((step, index) => {
    const here = [x(step.actor), y(index)];
    // One that crosses other lanes curves, so that it cannot lie along a shorter one.
    const bend = ({ step: sent }) => {
      const across = here[0] - x(steps[sent].actor);
      return Math.abs(across) > 1.5 * width ? 22 * Math.sign(across) : 0;
    };
    const heard = (step.hears ?? []).filter((message) => steps[message.step].actor !== step.actor);
    return [
      heard.map((message) =>
        arrow(
          [x(steps[message.step].actor), y(message.step)],
          here,
          message.label,
          6,
          bend(message),
        ),
      ),
      (step.tells ?? []).map((message) =>
        arrow(here, [x(message.actor), y(index)], message.label, 3),
      ),
    ];
  });
}

function legendOf(steps) {
  const kinds = new Set(steps.flatMap((step) => (step.spans ?? []).map((span) => span.kind)));
  if (steps.some((step) => step.hears || step.tells)) kinds.add("message");
  if (steps.some((step) => STOPS.has(step.action))) kinds.add("crash");
  const names = {
    message: "message",
    crash: "crash",
    clock: "TT.now() interval",
    wait: "wait for a timestamp",
    timestamp: "timestamp",
  };
  return Object.entries(names).map(
    ([kind, name]) => kinds.has(kind) && html("span", { class: `faint key ${kind}` }, name),
  );
}

function changesOf(step, index, count) {
  const changes = step.changes.map((change) =>
    html(
      "p",
      {},
      html("code", {}, change.variable),
      `${change.before} → `,
      html("b", {}, change.after),
    ),
  );
  return [html("h3", {}, `Step ${index + 1} of ${count} changes`), ...changes];
}

export function showRun(parent, { trace: steps, loop_start: loopStart }) {
  if (steps.length === 0) return listen({}, null);
  const lanes = lanesOf(steps);
  const width = Math.max(26, Math.min(150, 520 / lanes.length));
  const cell = (across, ...children) =>
    html(
      "div",
      { class: `lane ${width < 60 ? "narrow" : ""}`, style: `width:${across}px` },
      children,
    );
  const rows = rowsOf(steps);
  const rowOfStep = rows.filter((row) => row.step);
  for (const row of rows) {
    const { step, index } = row;
    const words = step
      ? [html("b", {}, step.actor), " ", step.text || step.action]
      : [...row.labels].join("; ");
    const kinds = step
      ? [step.logged === false && "unlogged", index >= loopStart && "loops"]
      : ["instant"];
    row.node = html(
      "div",
      { class: ["row", ...kinds.filter(Boolean)].join(" "), onclick: () => step && select(index) },
      html("div", { class: "when" }, row.time),
      cell(width * lanes.length),
      html(
        "div",
        { class: "words" },
        step && index === loopStart && html("b", {}, "(repeats for ever from here) "),
        words,
      ),
    );
  }
  const heads = html(
    "div",
    { class: "row heads" },
    html("div", { class: "when" }, "time" in steps[0] ? "time" : "step"),
    lanes.map((lane) => cell(width, lane)),
  );
  const picture = svg("svg", { width: 1, height: 1 });
  const diagram = html(
    "div",
    { class: "run grows" },
    heads,
    rows.map((row) => row.node),
    picture,
  );
  const changes = html("aside", { class: "changes" });

  const draw = () => {
    const x = (actor) =>
      GUTTER + width * (actor === null ? lanes.length : lanes.indexOf(actor) + 0.5);
    for (const row of rows) row.y = row.node.offsetTop + row.node.offsetHeight / 2;
    const byTime = new Map(rows.toReversed().map((row) => [row.time, row.y]));
    const y = (index) => rowOfStep[index].y;
    const bottom = diagram.offsetHeight;
    picture.replaceChildren(
      svg(
        "g",
        {},
        lanes.map((lane) => line("lifeline", x(lane), heads.offsetHeight, x(lane), bottom)),
        drawSpans(steps, x, y, (time) => byTime.get(time)),
        drawMessages(steps, x, y, width),
        steps.map((step, index) =>
          svg("circle", { class: "dot", cx: x(step.actor), cy: y(index), r: 5 }),
        ),
        drawFaults(steps, x, y, bottom),
      ),
    );
  };
  let current = steps.length - 1;
  const select = (index, scrolls = true) => {
    rowOfStep[current].node.classList.remove("current");
    current = Math.max(0, Math.min(steps.length - 1, index));
    rowOfStep[current].node.classList.add("current");
    if (scrolls) rowOfStep[current].node.scrollIntoView({ block: "nearest" });
    changes.replaceChildren(...changesOf(steps[current], current, steps.length));
  };
  const back = () => select(current - 1);
  const forward = () => select(current + 1);
  parent.append(
    html(
      "div",
      { class: "bar" },
      html("button", { onclick: back }, "← Back"),
      html("button", { onclick: forward }, "Forward →"),
      html("span", { class: "faint" }, "or the arrow keys, Home and End"),
      legendOf(steps),
    ),
    html("div", { class: "beside" }, diagram, changes),
  );
  select(current, false);
  draw();
  listen(
    {
      ArrowLeft: back,
      ArrowUp: back,
      ArrowRight: forward,
      ArrowDown: forward,
      Home: () => select(0),
      End: () => select(steps.length),
    },
    draw,
  );
}
