// The chances for any line-up: #forecast/Ann&Bo/Cy&Di. An event has a part for each entrant.

let lineUp = [];
// Whether the line-up is the one that the view opened on, which the first pick replaces.
let isExample = false;

const setLineUp = (sides) => restate(withGiven(address("forecast", ...(sides.length ? sides : [[]]))));

const setUpForecast = once(() => {
  $$("#forecast .picker").forEach((holder, n) =>
    makePicker(holder, (row) => {
      const sides = !isExample ? lineUp : data.placings ? [] : [[], []];
      if (sides.flat().includes(row)) return [nameOf(row), " is already playing."];
      if (!data.placings) setLineUp(sides.with(n, [...sides[n], row]));
      else if ($("#team-up")?.checked && sides.length) setLineUp(sides.with(-1, [...sides.at(-1), row]));
      else setLineUp([...sides, [row]]);
    }),
  );
  if ($("#home")) $("#home").oninput = (event) => give("home", event.target.checked ? "" : null);
  return true;
});

function gameForecast(a, b, given) {
  if (!a.length || !b.length) return html("p", { class: "aside" }, "Put at least one player on each side.");
  const players = a.length + b.length;
  const even = () => setLineUp(fairestSides(a, b, given));
  return [gameBar(a, b, given), players > 2 && players <= MOST_TO_SPLIT && html("button", { type: "button", id: "even", onclick: even }, "Make the fairest teams")];
}

function eventForecast(entrants, given) {
  if (entrants.length < 2) return html("p", { class: "aside" }, "Add at least two entrants.");
  const items = placeChances(entrants, given).map((places, n) => ({ rows: entrants[n], places }));
  const chance = (label, of) => ({ label, cell: ({ places }) => percent(of(places)), sort: ({ places }) => of(places) });
  const columns = [
    { label: "Entrant", cell: ({ rows }) => teamOf(rows) },
    chance("Wins", (places) => places[0]),
    entrants.length > 3 && chance("Top three", (places) => sum(places.slice(0, 3))),
    { label: "Average place", cell: ({ places }) => sum(places.map((share, n) => share * (n + 1))).toFixed(1) },
  ];
  return playerTable(present(columns), items.sort((a, b) => b.places[0] - a.places[0]), data.firstRows);
}

// The view opens on the latest line-up of listed players, which shows what is usual here.
function latestLineUp() {
  const sidesAt = (index) => gameAt(index).sides.map((side) => side.rows);
  const index = log().times.findLastIndex((_, each) => sidesAt(each).flat().every((row) => row >= 0));
  return index < 0 ? [[]] : sidesAt(index);
}

views.forecast = (parts) => {
  setUpForecast();
  const [taken, given] = [new Set(), givenNow()];
  isExample = !parts.length;
  $("#example").hidden = !isExample;
  if ($("#home")) $("#home").checked = given.has("home");
  const sides = (parts.length ? parts : latestLineUp()).map((rows) => rows.filter((row) => !taken.has(row) && taken.add(row)));
  lineUp = data.placings ? sides.filter((rows) => rows.length) : [sides[0], sides[1] ?? []];
  const without = (row) => () => setLineUp(lineUp.map((rows) => rows.filter((other) => other !== row)));
  $$("#forecast .picking .chips").forEach((holder, n) => fill(holder, (data.placings ? lineUp.flat() : lineUp[n]).map((row) => chip(row, without(row)))));
  const focused = document.activeElement?.id === "even";
  fill($("#conditions"), conditionControls(lineUp, given));
  fill($("#chances"), data.placings ? eventForecast(lineUp, given) : gameForecast(...lineUp, given), guessWarning(lineUp.flat()));
  if (focused) $("#even")?.focus();
};
