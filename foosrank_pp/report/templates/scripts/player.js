// One player's view: #player/Ann.

const RECENT_GAMES = 5;

const tile = (label, value, detail) => html("div", {}, html("dt", {}, label), html("dd", {}, html("b", {}, value), html("small", {}, detail)));
const part = (heading, about, ...content) => html("div", { class: "part" }, html("h3", {}, heading), about && html("p", { class: "aside" }, about), content);
const rangeText = (row) => `${data.interval} likely ${ratingText(data.low[row])} to ${ratingText(data.high[row])}`;

function standingText(row) {
  if (data.idle[row]) return `Idle: with no ${data.noun} lately, today's skill is more of a guess.`;
  const standing = standings("idle" in data.views ? ["idle"] : []);
  if (!standing.get(row)[0]) return `Provisional: too few ${data.noun}s so far to be ranked.`;
  const ranked = [...standing.values()].filter(([rank]) => rank).length;
  const among = counted(ranked, ranked < standing.size ? "ranked player" : ranked < data.names.length ? "active player" : "player");
  const few = data.few[row] ? ` With so few ${data.noun}s, the rating may still move a long way.` : "";
  return `${ordinal(standing.get(row)[0])} of ${among}.${few}`;
}

function longestRun(games) {
  let [run, longest] = [0, 0];
  for (const { outcome } of games) longest = Math.max(longest, (run = outcome === WON ? run + 1 : 0));
  return longest;
}

function playerTiles(row, games) {
  const total = (test) => sum(games.filter(test).map((game) => game.count));
  const played = total(() => true);
  const record = [WON, DREW, LOST].map((outcome) => total((game) => game.outcome === outcome));
  const placed = (place) => total((game) => game.own.result !== null && game.place <= place);
  const run = longestRun(games);
  const tiles = [
    data.published && tile("Rating", String(data.published[row]), [movement(data.change[row]), ` ${data.since}`]),
    data.rating[row] !== null && tile(data.published ? "With hindsight" : "Rating", ratingText(data.rating[row]), rangeText(row)),
    played > 0 && data.placings && tile("Record", counted(placed(1), "win"), `in ${counted(played, "event")}; ${placed(3)} in the top three`),
    played > 0 && !data.placings && tile("Record", recordText(record), `${RECORD_KEY}, in all ${counted(played, "game")}`),
    // The order of games that share a row of the log is unknown.
    played > 0 && !log().counts && tile("Form", games.slice(-RECENT_GAMES).map(badge), ["latest on the right", run > 1 && `; best run ${run} wins`]),
  ];
  return html("dl", { class: "tiles" }, tiles);
}

function playerChart(row) {
  const named = (name, series) => ({ ...series, name, label: name });
  const hindsight = data.moving && data.rating[row] !== null && seriesOf(row, data.colours[data.published ? 1 : 0], false);
  if (!data.published) return hindsight && part("Rating over time", `Judged with hindsight, with its ${data.interval} range. ${data.idleLines}`, chartOf([hindsight]));
  const series = [named("Published", seriesOf(row, data.colours[0], true)), hindsight && named("With hindsight", { ...hindsight, dashed: true })];
  return part("Rating over time", hindsight && data.idleLines, chartOf(present(series)));
}

function recordTable(row, records, opposed) {
  const items = [...records].map(([other, record]) => ({ other, record, played: sum(record) })).sort((a, b) => b.played - a.played);
  const words = opposed && data.placings ? ["Ahead", "Level", "Behind"] : ["Won", "Drew", "Lost"];
  const tally = (outcome) => ({ label: words[outcome], cell: ({ record }) => String(record[outcome]) });
  const share = ({ record, played }) => record[WON] / played;
  const compare = ({ other }) =>
    html("a", { href: address("compare", [row], [other]), "aria-label": `Compare with ${data.names[other]}` }, percent(chanceBetter(row, other)));
  const columns = [
    { label: opposed ? "Opponent" : "Partner", cell: ({ other }) => linkTo(other) },
    { label: "Played", cell: ({ played }) => String(played) },
    tally(WON),
    items.some(({ record }) => record[DREW]) && { ...tally(DREW), wide: true },
    tally(LOST),
    { label: `${words[WON]} %`, cell: (item) => `${Math.round(100 * share(item))}%`, sort: share, wide: opposed },
    opposed && { label: "Better?", cell: compare, sort: ({ other }) => chanceBetter(row, other) },
  ];
  return playerTable(present(columns), items);
}

const playerTerms = stored("terms");

function termTiles(row, { name, meaning, decimals, rows, labels, mean, low, high }) {
  const text = (value) => value.toFixed(decimals).replace("-", "−");
  const own = [...rows.keys()].filter((n) => rows[n] === row);
  const tiles = own.map((n) => tile(labels[n] || name, text(mean[n]), `${data.interval} likely ${text(low[n])} to ${text(high[n])}`));
  const capital = (words) => words[0].toUpperCase() + words.slice(1);
  return own.length > 0 && part(capital(name), `${capital(meaning)}.`, html("dl", { class: "tiles" }, tiles));
}

function playerGames(row, games) {
  const heading = `Every ${data.noun}`;
  if (!data.published) return part(heading, null, gameList(games.toReversed(), ownLine, 15));
  const start = { entry: { rating: ladder().starts[row] } };
  const line = (step) => {
    if (step.sides) return ownLine(step);
    const mark = html("span", { class: "badge" });
    return step === start ? gameLine(mark, "Starting rating", "", step.entry) : gameLine(mark, "Between seasons", timeText(step.time), step.entry);
  };
  const about = "The published rating is the starting rating plus these changes.";
  return part(heading, about, gameList([start, ...ladderSteps(row, games)].reverse(), line, 15));
}

views.player = ([[row] = []]) => {
  if (row === undefined) return fill($("#player"), html("h2", {}, "No such player"), html("p", {}, html("a", { href: "#leaderboard" }, "See everyone on the leaderboard")));
  const games = gamesOf(row);
  const { against, beside } = recordsOf(games);
  const titles = data.titles.filter(([champion]) => champion === row).map(([, season]) => season);
  const action = (view, text) => html("a", { class: "button", href: address(view, [row]) }, text);
  const better = ["“Better?” is the chance that ", nameOf(row), " really has more skill, with hindsight. Choose one to see the full comparison."];
  document.title = `${data.names[row]} · ${document.title}`;
  fill(
    $("#player"),
    html("div", { class: "heading" }, html("h2", {}, nameOf(row)), html("p", { class: "controls" }, action("compare", "Compare"), action("forecast", "Forecast"))),
    html("p", { class: "aside" }, standingText(row), titles.length > 0 && [" ", html("b", {}, "Champion: ", html("bdi", {}, titles.join(", ")), ".")]),
    playerTiles(row, games),
    playerChart(row),
    playerTerms().map((term) => termTiles(row, term)),
    playerGames(row, games),
    against.size > 0 && part("Head to head", better, recordTable(row, against, true)),
    beside.size > 0 && part("Partners", null, recordTable(row, beside, false)),
  );
};
