// Skill over time, with players to pick. It follows board.js in one script, and shares its `data`.
// A path is a list of points: [days since 1970, rating, low, high].

const DAY = 86_400_000;
const MARGIN = { left: 40, right: 14, top: 20, bottom: 24 };
const MOST_OFFERS = 5;

const dateText = (day, parts) => new Date(day * DAY).toLocaleDateString("en-GB", { timeZone: "UTC", ...parts });

function shape(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, n) => (first + n) * step);
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
}

function dateTicks(from, to, most) {
  const days = (to - from) / most;
  if (days <= 14) {
    const step = [1, 2, 7, 14].find((length) => length >= days);
    return multiples(step, from, to).map((day) => [day, dateText(day, { day: "numeric", month: "short" })]);
  }
  const monthOf = (day) => 12 * new Date(day * DAY).getUTCFullYear() + new Date(day * DAY).getUTCMonth();
  const step = [1, 2, 3, 6].find((months) => 30.5 * months >= days) ?? 12 * roundStep(days / 365);
  const parts = step < 12 ? { month: "short", year: "numeric" } : { year: "numeric" };
  return multiples(step, monthOf(from - 1) + 1, monthOf(to))
    .map((month) => Date.UTC(Math.floor(month / 12), month % 12) / DAY)
    .map((day) => [day, dateText(day, parts)]);
}

function ratingOn(path, day) {
  const next = path.findIndex((point) => point[0] >= day);
  if (next < 0 || path[0][0] > day) return null;
  const [before, after] = [path[Math.max(next - 1, 0)], path[next]];
  return Math.round(after[1] + ((before[1] - after[1]) * (after[0] - day)) / (after[0] - before[0] || 1));
}

// Draws the picked players, and calls `onPoint` with the day under the pointer, or with null.
function drawChart(holder, picked, onPoint) {
  holder.replaceChildren();
  if (!picked.size) return;
  const width = Math.max(240, holder.clientWidth);
  const height = Math.max(260, Math.min(400, width / 2));
  const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
  const points = [...picked.keys()].flatMap((player) => data.paths[player]);
  const extent = (low, high) => [Math.min(...points.map((p) => p[low])) - 1, Math.max(...points.map((p) => p[high])) + 1];
  const [[first, last], [lowest, highest]] = [extent(0, 0), extent(2, 3)];
  const x = (day) => MARGIN.left + ((day - first) / (last - first)) * (right - MARGIN.left);
  const y = (rating) => bottom - ((rating - lowest) / (highest - lowest)) * (bottom - MARGIN.top);
  const trace = (path, column) => path.map((point) => `${x(point[0])},${y(point[column])}`);
  const svg = shape(holder, "svg", { width: "100%", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Skill over time" });

  for (const rating of multiples(roundStep((highest - lowest) / 7), lowest, highest)) {
    shape(svg, "path", { class: "grid", d: `M${MARGIN.left},${y(rating)}H${right}` });
    shape(svg, "text", { x: MARGIN.left - 6, y: y(rating) + 4, "text-anchor": "end" }, rating);
  }
  for (const [day, label] of dateTicks(first, last, width / 80)) {
    shape(svg, "path", { class: "grid", d: `M${x(day)},${MARGIN.top}V${bottom + 4}` });
    shape(svg, "text", { x: Math.min(x(day), width - 3.5 * label.length), y: height - 6, "text-anchor": "middle" }, label);
  }
  for (const [player, colour] of picked) {
    const path = data.paths[player];
    const band = [...trace(path, 2), ...trace(path, 3).reverse()];
    // The outline keeps the band of a single day visible.
    shape(svg, "polygon", { points: band, fill: colour, stroke: colour, "stroke-width": path.length > 1 ? 0 : 8, opacity: 0.12 });
    const line = shape(svg, "polyline", { points: trace(path, 1), fill: "none", stroke: colour, "stroke-width": 2 });
    shape(line, "title", {}, data.names[player]);
    shape(svg, "circle", { cx: x(path.at(-1)[0]), cy: y(path.at(-1)[1]), r: 3.5, fill: colour });
  }

  const cursor = shape(svg, "path", { class: "cursor" });
  const date = shape(svg, "text", { x: right, y: 12, "text-anchor": "end" });
  function pointAt(day) {
    cursor.setAttribute("d", day === null ? "" : `M${x(day)},${MARGIN.top}V${bottom}`);
    date.textContent = day === null ? "" : dateText(day, { dateStyle: "medium" });
    onPoint(day);
  }
  svg.onpointermove = svg.onpointerdown = (event) => {
    const share = (event.clientX - svg.getBoundingClientRect().left - MARGIN.left) / (right - MARGIN.left);
    pointAt(Math.min(last - 1, Math.max(first + 1, Math.round(first + share * (last - first)))));
  };
  svg.onpointerleave = (event) => event.pointerType === "mouse" && pointAt(null);
}

function setUpHistory() {
  const [picker, offers, chart, legend] = ["picker", "offers", "chart", "picked"].map((id) => document.getElementById(id));
  const picked = new Map(data.picked.map((player, n) => [player, data.colours[n]]));
  const activeFirst = [...new Set([...(data.views.idle ?? []).map(([row]) => row), ...data.names.keys()])];

  function chip(player, action) {
    const button = document.createElement("button");
    button.appendChild(document.createElement("bdi")).textContent = data.names[player];
    button.addEventListener("click", () => {
      action(player);
      show();
    });
    return button;
  }

  function add(player) {
    // With every colour in use, the longest-standing pick makes way.
    if (picked.size === data.colours.length) picked.delete(picked.keys().next().value);
    picked.set(player, data.colours.find((colour) => ![...picked.values()].includes(colour)));
    picker.value = "";
  }

  function offer() {
    const query = folded(picker.value);
    const matches = activeFirst.filter((player) => !picked.has(player) && searchable[player].includes(query));
    matches.sort((a, b) => (searchable[b] === query) - (searchable[a] === query));
    offers.replaceChildren(...matches.slice(0, MOST_OFFERS).map((player) => chip(player, add)));
    if (query && !matches.length) offers.textContent = "Nobody else matches.";
  }

  function showLegend(day) {
    const chips = [...picked].map(([player, colour]) => {
      const button = chip(player, () => picked.delete(player));
      button.style.setProperty("--colour", colour);
      button.title = "Remove from the chart";
      if (day !== null) button.append(` ${ratingOn(data.paths[player], day) ?? "–"}`);
      return button;
    });
    legend.replaceChildren(...chips);
  }

  function show() {
    offer();
    showLegend(null);
    drawChart(chart, picked, showLegend);
  }

  picker.addEventListener("input", offer);
  picker.addEventListener("keydown", (event) => event.key === "Enter" && offers.firstElementChild?.click());
  window.addEventListener("resize", () => drawChart(chart, picked, showLegend));
  show();
}

if (data.paths) setUpHistory();
