// Ratings over time, read off by pointer or by a slider.
// A series is {label, name, colour, points, stepped?, dashed?, remove?}; a point is [time, rating, low?, high?].

const MARGIN = { left: 40, right: 12, top: 10, bottom: 24 };

const paths = stored("paths");
const hindsightPoints = (row) => paths()[row];

// The published rating at the end of each day played, held until the log's last unless the player is idle.
function publishedPoints(row) {
  const steps = ladderSteps(row, gamesOf(row));
  if (!steps.length) return [[data.lastTime, data.published[row]]];
  const byTime = new Map([[steps[0].time - 1, ladder().starts[row]], ...steps.map(({ time, entry }) => [time, entry.rating])]);
  if (!data.idle[row]) byTime.set(data.lastTime, data.published[row]);
  return [...byTime];
}

// A player's games, and the changes that came from no game, in order.
function ladderSteps(row, games) {
  const others = ladder().adjustments.filter((each) => each[0] === row);
  const steps = others.map(([, index, time, change, rating, reason]) => ({ index, time, entry: { change, rating, reason: ladder().texts[reason] } }));
  return [...games.filter((game) => game.entry), ...steps].sort((a, b) => a.index - b.index);
}

function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, n) => (first + n) * step);
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 0.01)));
  return [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
}

function timeTicks(from, to, most) {
  const gap = (to - from) / most;
  if (!data.dated) return multiples(roundStep(Math.max(gap, 1)), from, to).map((time) => [time, String(time)]);
  if (gap <= 14) {
    const step = [1, 2, 7, 14].find((days) => days >= gap);
    return multiples(step, from, to).map((day) => [day, timeText(day).replace(/ \d+$/, "")]);
  }
  const monthOf = (day) => 12 * dateOf(day).getUTCFullYear() + dateOf(day).getUTCMonth();
  const step = [1, 2, 3, 6].find((months) => 30.5 * months >= gap) ?? 12 * roundStep(Math.max(gap / 365, 1));
  return multiples(step, monthOf(from - 1) + 1, monthOf(to))
    .map((month) => Date.UTC(Math.floor(month / 12), month % 12) / DAY)
    .map((day) => [day, step < 12 ? monthText(day) : String(dateOf(day).getUTCFullYear())]);
}

function readingOf({ points, stepped }, time) {
  if (time < points[0][0]) return "not yet playing";
  const at = points.findLastIndex((point) => point[0] <= time);
  const [before, after] = [points[at], (!stepped && points[at + 1]) || points[at]];
  const share = (time - before[0]) / (after[0] - before[0] || Infinity);
  const [, rating, low, high] = before.map((value, n) => ratingText(value + share * (after[n] - value)));
  const stopped = time > points.at(-1)[0] && data.dated ? `, in ${monthText(before[0])}` : "";
  return rating + (low === undefined ? "" : ` (${low}${data.digits ? " to " : "–"}${high})`) + stopped;
}

function drawSeries({ name, colour, points, stepped, dashed }, x, y) {
  const trace = (column) => points.map((point) => `${x(point[0])},${y(point[column])}`);
  const line = stepped ? points.flatMap(([time], n) => [`${x(time)},${y(points[Math.max(n - 1, 0)][1])}`, `${x(time)},${y(points[n][1])}`]) : trace(1);
  // The outline keeps the band of a single day visible.
  const band = { fill: colour, stroke: colour, "stroke-width": points.length > 1 ? 0 : 8, opacity: 0.12 };
  return [
    points[0].length > 2 && svg("polygon", { points: [...trace(2), ...trace(3).reverse()].join(" "), ...band }),
    svg("polyline", { points: line.join(" "), stroke: colour, "stroke-dasharray": dashed && "5 4" }, svg("title", {}, name)),
    svg("circle", { cx: x(points.at(-1)[0]), cy: y(points.at(-1)[1]), r: 3.5, fill: colour }),
  ];
}

function chartOf(wanted) {
  const series = wanted.filter((each) => each.points.length);
  if (!series.length) return html("p", { class: "aside" }, "Add a player to draw the chart.");
  const points = series.flatMap((each) => each.points);
  const extent = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
  const [first, last] = extent(points.map((point) => point[0]));
  const [lowest, highest] = extent(points.flatMap((point) => point.slice(1))).map((end, n) => end + (n ? 10 : -10) * data.perPoint);
  const slider = html("input", { type: "range", min: first, max: last, value: last, "aria-label": "Read the chart at", oninput: read });
  const [canvas, cursor, when] = [html("div", { class: "canvas" }), svg("path", { class: "cursor" }), html("b")];
  const readings = series.map(() => html("span", { class: "reading" }));
  let [width, height] = [0, 0];
  const x = (time) => MARGIN.left + (last > first ? (time - first) / (last - first) : 1) * (width - MARGIN.left - MARGIN.right);
  const y = (rating) => MARGIN.top + ((highest - rating) / (highest - lowest)) * (height - MARGIN.top - MARGIN.bottom);

  function read() {
    const time = Number(slider.value);
    when.textContent = timeText(time);
    series.forEach((each, n) => (readings[n].textContent = readingOf(each, time)));
    const spoken = series.map((each, n) => `${each.name} ${readings[n].textContent}`);
    slider.setAttribute("aria-valuetext", `${when.textContent}: ${spoken.join("; ")}`);
    if (width) cursor.setAttribute("d", `M${x(time)},${MARGIN.top}V${y(lowest)}`);
  }

  function draw() {
    if (!canvas.clientWidth || canvas.clientWidth === width) return;
    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const across = multiples(roundStep((highest - lowest) / 7), lowest, highest).map((rating) => [
      svg("path", { class: "grid", d: `M${MARGIN.left},${y(rating)}H${x(last)}` }),
      svg("text", { x: MARGIN.left - 6, y: y(rating) + 4, "text-anchor": "end" }, ratingText(rating)),
    ]);
    const upright = timeTicks(first, last, width / 90).map(([time, label]) => [
      svg("path", { class: "grid", d: `M${x(time)},${MARGIN.top}V${y(lowest) + 4}` }),
      svg("text", { x: Math.min(x(time), width - 3.6 * label.length), y: height - 5, "text-anchor": "middle" }, label),
    ]);
    const about = { role: "img", "aria-label": "Ratings over time. The slider below reads them out." };
    fill(canvas, svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...about }, across, upright, series.map((each) => drawSeries(each, x, y)), cursor));
    read();
  }

  canvas.onpointermove = canvas.onpointerdown = (event) => {
    const share = (event.clientX - canvas.getBoundingClientRect().left - MARGIN.left) / (x(last) - MARGIN.left);
    slider.value = Math.round(first + share * (last - first));
    read();
  };
  canvas.onpointerleave = (event) => {
    if (event.pointerType !== "mouse") return;
    slider.value = last;
    read();
  };
  new ResizeObserver(draw).observe(canvas);
  read();
  const key = (each, n) => html("li", { style: `--colour:${each.colour}`, class: each.dashed && "dashed" }, each.label, readings[n], each.remove);
  return html("div", { class: "chart" }, canvas, slider, html("p", {}, when), html("ul", { class: "chips key" }, series.map(key)));
}

const seriesOf = (row, colour, published) => ({
  label: linkTo(row),
  name: data.names[row],
  colour,
  points: published ? publishedPoints(row) : hindsightPoints(row),
  stepped: published,
});
