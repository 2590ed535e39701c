// The log: each game, what it meant for a player, and lists of games.
// A side has `rows`, a `result` (its score, or its place, which is null for a non-finisher) and a `merit`,
// of which more is better. On a ladder, each member of a side has an entry: {change, rating, reason}.

const log = once(() => {
  const found = stored("games")();
  const offsets = (sizes) => sizes.reduce((starts, size) => (starts.push(starts.at(-1) + size), starts), [0]);
  return { ...found, gameStarts: offsets(found.gameSizes), sideStarts: offsets(found.sideSizes) };
});
const ladder = stored("ladder");

function entryOf(member) {
  const { changes, ratings, reasons, texts } = ladder();
  return ratings[member] === null ? null : { change: changes[member], rating: ratings[member], reason: texts[reasons[member]] };
}

function gameAt(index) {
  const { gameStarts, sideStarts, members, results, times, counts, events, forfeits } = log();
  const sides = [];
  for (let side = gameStarts[index]; side < gameStarts[index + 1]; side++) {
    const result = results[side];
    const merit = data.placings ? -(result ?? Infinity) : result;
    sides.push({ first: sideStarts[side], rows: members.slice(sideStarts[side], sideStarts[side + 1]), result, merit });
  }
  return { index, sides, time: times[index], count: counts?.[index] ?? 1, event: events?.[index], forfeit: forfeits?.includes(index) };
}

const [WON, DREW, LOST] = [0, 1, 2];
const outcomeAgainst = (mine, theirs) => (mine > theirs ? WON : mine === theirs ? DREW : LOST);

// A player's games in order of play, each with their own side, the others, the outcome and their entry.
function gamesOf(row) {
  const { gameStarts, sideStarts, members } = log();
  const games = [];
  for (let member = members.indexOf(row), index = 0; member >= 0; member = members.indexOf(row, member + 1)) {
    while (sideStarts[gameStarts[index + 1]] <= member) index++;
    const game = gameAt(index);
    const own = game.sides.find((side) => side.rows.includes(row));
    const others = game.sides.filter((side) => side !== own);
    const outcome = outcomeAgainst(own.merit, Math.max(...others.map((side) => side.merit)));
    const place = 1 + others.filter((side) => side.merit > own.merit).length;
    games.push({ ...game, row, own, others, outcome, place, entry: data.published && entryOf(member) });
  }
  return games;
}

// By the other player's row: [won, drew, lost] against them, and beside them.
function recordsOf(games) {
  const [against, beside] = [new Map(), new Map()];
  function add(records, row, outcome, count) {
    if (row < 0) return;
    if (!records.has(row)) records.set(row, [0, 0, 0]);
    records.get(row)[outcome] += count;
  }
  for (const { row, own, others, outcome, count } of games) {
    for (const side of others) for (const other of side.rows) add(against, other, outcomeAgainst(own.merit, side.merit), count);
    for (const partner of own.rows) if (partner !== row) add(beside, partner, outcome, count);
  }
  return { against, beside };
}

const recordText = (record) => record.filter((_, outcome) => outcome !== DREW || data.draws).join("–");
const RECORD_KEY = data.draws ? "won–drawn–lost" : "won–lost";

function badge({ own, outcome, place }) {
  if (data.placings) {
    const text = own.result === null ? "DNF" : ordinal(place);
    const kind = own.result !== null && place <= 3 ? ["won", "near", "near"][place - 1] : "drew";
    return html("span", { class: `badge ${kind}`, title: own.result === null && "Did not finish" }, text);
  }
  const word = ["won", "drew", "lost"][outcome];
  return html("span", { class: `badge ${word}`, role: "img", "aria-label": word }, word[0].toUpperCase());
}

const scoreText = ({ forfeit }, a, b) => (forfeit ? "by forfeit" : data.scored && html("b", { class: "score" }, `${a.result}:${b.result}`));
const whenText = ({ time, count, event }) => [timeText(time), event, count > 1 && `${count} times`].filter(Boolean).join(" · ");

function gameLine(mark, what, detail, entry) {
  const reason = entry?.reason && ` · ${entry.reason}`;
  return html(
    "li",
    {},
    mark,
    html("div", {}, what, html("small", {}, detail, reason)),
    entry && html("div", { class: "moved" }, entry.change != null && movement(entry.change, 1), html("small", {}, entry.rating.toFixed(1))),
  );
}

// A game as one of its players saw it.
function ownLine(game) {
  const { row, own, others, entry, rival } = game;
  const partners = own.rows.filter((other) => other !== row);
  const beside = partners.length > 0 && [", with ", teamOf(partners)];
  if (!data.placings) {
    return gameLine(badge(game), [scoreText(game, own, others[0]), " against ", teamOf(others[0].rows), beside], whenText(game), entry);
  }
  const theirs = rival !== undefined && game.sides.find((side) => side.rows.includes(rival));
  const theirPlace = theirs && 1 + game.sides.filter((side) => side.merit > theirs.merit).length;
  const also = theirs && ["; ", nameOf(rival), theirs.result === null ? " did not finish" : ` came ${ordinal(theirPlace)}`];
  const how = own.result === null ? "Did not finish" : `${ordinal(game.place)} of ${game.sides.length}`;
  return gameLine(badge(game), [how, beside, also], whenText(game), entry);
}

// A game as the league saw it, winners first.
function publicLine(game) {
  const sides = [...game.sides].sort((a, b) => outcomeAgainst(a.merit, b.merit) - DREW);
  const member = (row, entry) => [linkTo(row), entry && [" ", html("small", {}, movement(entry.change, 1))]];
  const team = ({ rows, first }) => joined(rows.map((row, n) => member(row, data.published && entryOf(first + n))), " & ");
  const [a, b] = sides;
  const place = (side) => (side.result === null ? "DNF" : ordinal(1 + sides.findIndex((other) => other.merit === side.merit)));
  const what = data.placings
    ? joined(sides.map((side) => [html("small", {}, place(side)), "\u00a0", team(side)]), ", ")
    : [team(a), a.merit > b.merit ? " beat " : " drew with ", team(b), " ", scoreText(game, a, b)];
  return html("li", {}, html("div", {}, what, html("small", { class: "when" }, whenText(game))));
}

function gameList(items, render, first) {
  const [list, button] = [html("ol", { class: "games" }), moreButton()];
  makePager(list, button, first, render)(items);
  return [list, button];
}

views.results = once(() => {
  const latestFirst = [...log().times.keys()].reverse();
  fill($("#latest"), gameList(latestFirst, (index) => publicLine(gameAt(index)), 12));
  return true;
});
