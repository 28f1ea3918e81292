// Operations by process, from call to return. The axis keeps the order of events, not their distance.
import { html, label, line, listen, offer, svg } from "./elements.js";

const NAMES = 110;
const AXIS = 40;
const LANE = 34;
const LETTER = 7;

// Each instant of these operations and faults gets its rank.
function axisOf(operations, faults) {
  const lines = new Map(faults.map((fault) => [fault.at, fault.line]));
  for (const operation of operations)
    lines.set(operation.call, operation.lines[0]).set(operation.ret, operation.lines[1]);
  const instants = [...lines.keys()].sort((a, b) => a - b);
  return {
    ranks: new Map(instants.map((instant, rank) => [instant, rank])),
    lines: instants.map((instant) => lines.get(instant)),
  };
}

function clipped(text, pixels) {
  const letters = Math.floor(pixels / LETTER);
  if (text.length <= letters) return text;
  return letters < 4 ? "" : `${text.slice(0, letters - 1)}…`;
}

function detailOf(operation, words) {
  const outcome = { ok: "", fail: ", failed", info: ", outcome unknown" }[operation.type];
  const lines = [...new Set(operation.lines)].join("–");
  return `${words} (process ${operation.process}, line ${lines}${operation.time ? `, time ${operation.time}` : ""}${outcome})`;
}

export function showTimeline(parent, history, anomaly) {
  const involved = new Map(
    (anomaly?.operations ?? []).map((one) => [history.operations[one.index], one]),
  );
  const picture = svg("svg", { class: "timeline", width: "100%" });
  const detail = html(
    "p",
    { class: "detail faint" },
    "Point at an operation for its details. Dashed ones have an unknown outcome, and may take effect at any later time.",
  );
  const scopes = html("div", { class: "bar" });
  let operations = [];
  let faults = [];
  let axis;
  let [left, right] = [0, 1];
  const across = () => picture.clientWidth - NAMES;

  const drawOperation = (operation, x, top) => {
    const role = involved.get(operation);
    const from = Math.max(x(operation.call), NAMES - 5);
    const width = Math.max(x(operation.ret) - from, 1);
    const words = role?.words ?? operation.words;
    const unknown = operation.type === "info";
    const kinds = [
      "operation",
      operation.type,
      role && "involved",
      role?.culprit && "culprit",
    ].filter(Boolean);
    const text = clipped(
      `${words}${{ ok: "", fail: " (failed)", info: " (unknown)" }[operation.type]}`,
      width - 8,
    );
    return svg(
      "g",
      { onpointerenter: () => detail.replaceChildren(detailOf(operation, words)) },
      unknown && role && line("open-end", from + width, top + 12, picture.clientWidth, top + 12),
      svg("rect", { class: kinds.join(" "), x: from, y: top, width, height: 24, rx: 4 }),
      text && label("", Math.max(from, NAMES) + 5, top + 16, text, "start"),
    );
  };

  const draw = () => {
    const [whole, scale] = [picture.clientWidth, across() / (right - left)];
    const atRank = (rank) => NAMES + (rank - left) * scale;
    const x = (instant) => atRank(axis.ranks.get(instant));
    const shown = operations.filter(
      (operation) => x(operation.ret) > NAMES && x(operation.call) < whole,
    );
    const processes = [...involved.keys(), ...shown].map((operation) => operation.process);
    const leading = new Set(processes.slice(0, involved.size));
    const byName = new Intl.Collator("en", { numeric: true }).compare;
    const lanes = [...new Set(processes)].sort(
      (a, b) => leading.has(b) - leading.has(a) || byName(a, b),
    );
    const tops = new Map(lanes.map((process, lane) => [process, AXIS + lane * LANE]));
    const height = AXIS + Math.max(lanes.length, 1) * LANE;
    const ticks = [];
    const stride = Math.ceil(90 / scale);
    for (
      let rank = Math.max(0, Math.ceil(left / stride) * stride);
      history.clock && rank < Math.min(right, axis.lines.length);
      rank += stride
    ) {
      ticks.push(
        line("grid", atRank(rank), 18, atRank(rank), height),
        label("tick", atRank(rank), 14, `line ${axis.lines[rank]}`),
      );
    }
    const marks = faults.filter((fault) => x(fault.at) > NAMES && x(fault.at) < whole);
    picture.setAttribute("height", height);
    picture.replaceChildren(
      svg(
        "g",
        {},
        ticks,
        shown.map((operation) => drawOperation(operation, x, tops.get(operation.process))),
        marks.map((fault, index) => [
          line("fault", x(fault.at), 20, x(fault.at), height),
          label(
            "fault-label halo",
            x(fault.at) + 4,
            32,
            clipped(
              fault.words,
              (marks[index + 1] ? x(marks[index + 1].at) : whole) - x(fault.at) - 6,
            ),
            "start",
          ),
        ]),
        svg("rect", { class: "gutter", x: 1, y: 1, width: NAMES - 1, height: height - 2 }),
        lanes.map((process) =>
          label(
            "",
            8,
            tops.get(process) + 16,
            clipped(/^-?\d+$/.test(process) ? `process ${process}` : process, NAMES - 8),
            "start",
          ),
        ),
      ),
    );
  };

  const move = (by) => {
    const span = right - left;
    left = Math.max(-span / 2, Math.min(axis.lines.length - span / 2, left + by));
    right = left + span;
    draw();
  };
  const zoom = (factor, part = 0.5) => {
    const pivot = left + (right - left) * part;
    const span = Math.max(1, Math.min(axis.lines.length + 1, (right - left) * factor));
    [left, right] = [pivot - span * part, pivot + span * (1 - part)];
    move(0);
  };
  const open = (chosen, margin) => {
    operations = chosen;
    const end = Math.max(...chosen.map((operation) => operation.ret));
    faults =
      margin === 0 ? history.faults.filter((fault) => fault.at < end).slice(-3) : history.faults;
    axis = axisOf(operations, faults);
    const focus =
      involved.size > 0 && margin > 0
        ? [...involved.keys()].flatMap((one) => [axis.ranks.get(one.call), axis.ranks.get(one.ret)])
        : [0, Math.min(axis.lines.length - 1, margin === 0 ? 400 : 40)];
    left = Math.max(Math.min(...focus) - margin, 0) - 0.3;
    right = Math.min(Math.max(...focus) + margin, axis.lines.length - 1) + 0.3;
    draw();
  };

  picture.onwheel = (event) => {
    if (!event.ctrlKey && event.deltaX === 0) return;
    event.preventDefault();
    if (event.ctrlKey)
      zoom(
        Math.exp(event.deltaY / 300),
        (event.clientX - picture.getBoundingClientRect().left - NAMES) / across(),
      );
    else move((event.deltaX * (right - left)) / across());
  };
  picture.onpointermove = (event) =>
    event.buttons === 1 && move((-event.movementX * (right - left)) / across());
  const [zoomIn, zoomOut] = [() => zoom(0.5), () => zoom(2)];
  listen(
    {
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
      ArrowLeft: () => move((left - right) / 4),
      ArrowRight: () => move((right - left) / 4),
    },
    draw,
  );

  scopes.append(
    html("button", { onclick: zoomIn }, "Zoom in"),
    html("button", { onclick: zoomOut }, "Zoom out"),
    html(
      "span",
      { class: "faint" },
      "or + and -, or Ctrl and the wheel. Drag, or use the arrow keys, to move.",
    ),
  );
  parent.append(scopes, picture, detail, html("p", { class: "faint" }, history.extent));
  const views = [[history.extent ? "Nearby operations" : "All operations", history.operations, 12]];
  if (anomaly?.related.length > 0)
    views.unshift(["The same keys", anomaly.related.map((index) => history.operations[index]), 8]);
  if (anomaly) views.unshift(["Only the violation", [...involved.keys()], 0]);
  offer(
    scopes,
    views.map(([name]) => name),
    (index) => open(...views[index].slice(1)),
  );
}
