// A cycle of transactions, with its edges labelled.
import { arrow, label, svg } from "./elements.js";

const MOST_IN_CYCLE = 12;
const RELATIONS = {
  ww: "overwritten",
  wr: "read",
  rw: "missed write",
  process: "same process",
  realtime: "ended before",
};

export function cycleOf({ cycle }) {
  if (cycle.length === 0 || cycle.length > MOST_IN_CYCLE) return null;
  const two = cycle.length === 2;
  const [width, height] = [440, two ? 150 : 170 + 15 * cycle.length];
  const places = cycle.map((_, index) => {
    const angle = Math.PI * ((2 * index) / cycle.length - (two ? 1 : 0.5));
    return [
      width / 2 + (width / 2 - 40) * Math.cos(angle),
      height / 2 + (height / 2 - 24) * Math.sin(angle),
    ];
  });
  const words = ({ relation, key }) =>
    `${RELATIONS[relation]}${key ? ` (${relation} ${key.slice(0, 16)})` : ""}`;
  return svg(
    "svg",
    { class: "cycle", width, height, role: "img", "aria-label": "The cycle" },
    cycle.map((edge, index) =>
      arrow(places[index], places[(index + 1) % cycle.length], words(edge), 23, two ? 75 : 14),
    ),
    cycle.map((edge, index) => {
      const [x, y] = places[index];
      return [svg("circle", { cx: x, cy: y, r: 20 }), label("name", x, y + 5, `T${edge.from + 1}`)];
    }),
  );
}
