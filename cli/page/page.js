// Shows one result at a time, the first that is not a pass to begin with.
import { cycleOf } from "./cycle.js";
import { badge, html, listen, offer, paragraphs, table } from "./elements.js";
import { showRun } from "./run.js";
import { showTimeline } from "./timeline.js";

const MOST_ROWS = 12;

function showOneOf(parent, items, show) {
  if (items.length === 0) return;
  const bar = html("div", { class: "bar" });
  const body = html("section");
  parent.append(bar, body);
  offer(
    bar,
    items.map((item) => item.name),
    (index) => {
      body.replaceChildren();
      show(body, items[index]);
    },
  );
}

function showExplainedRun(parent, run) {
  if (run.explanation)
    parent.append(
      html("h2", {}, run.title),
      html("div", { class: "callout" }, paragraphs(run.explanation)),
    );
  else parent.append(html(run.violated ? "h2" : "h3", {}, run.title));
  showRun(parent, run);
}

function showAnomaly(parent, history, anomaly) {
  const hints = anomaly.hints.map((hint) => html("p", { class: "hint" }, `Hint: ${hint}`));
  const explanation = html(
    "div",
    { class: "callout grows" },
    paragraphs(anomaly.explanation),
    hints,
  );
  const rows = anomaly.operations.slice(-MOST_ROWS).map(({ index, words }) => {
    const { process, lines } = history.operations[index];
    return [words, html("span", { class: "faint" }, `process ${process}, line ${lines[1]}`)];
  });
  if (anomaly.cycle.length > 0) explanation.append(table(rows));
  parent.append(
    html("h2", {}, anomaly.title),
    html("div", { class: "beside" }, cycleOf(anomaly), explanation),
  );
  showTimeline(parent, history, anomaly);
}

function showResult(
  parent,
  { verdict, title, summary, about, runs = [], history, checks = [], actions = [] },
) {
  document.title = `${verdict}: ${title}`;
  listen({}, null);
  parent.replaceChildren(
    html("h1", {}, badge(verdict), title),
    html("p", { class: "faint" }, [summary, about].filter(Boolean).join("\n")),
  );
  showOneOf(parent, runs, showExplainedRun);
  if (history?.anomalies.length > 0)
    showOneOf(parent, history.anomalies, (body, anomaly) => showAnomaly(body, history, anomaly));
  else if (history?.operations.length > 0) showTimeline(parent, history, null);

  const rows = checks.map((check) => [check.name, badge(check.verdict, check.status), check.note]);
  if (rows.length > 0) parent.append(html("h3", {}, "What was checked"), table(rows));
  if (actions.length > 0)
    parent.append(html("h3", {}, "How often each action fired"), table(actions));
}

const results = JSON.parse(document.getElementById("results").textContent);
const mark = (result) => result.expectation ?? result.verdict;
const trouble = results.findIndex(
  (result) => !["ok", "pass", "no-violation-found"].includes(mark(result)),
);
offer(
  document.getElementById("choices"),
  results.map((result) => [badge(mark(result)), result.name ?? result.title]),
  (index) => showResult(document.getElementById("result"), results[index]),
  Math.max(trouble, 0),
);
