// Any two players, side by side: #compare/Ann/Bo.

let compared = [];

const setUpCompare = once(() => {
  $$("#compare .picker").forEach((holder, n) =>
    makePicker(holder, (row) => {
      if (compared[1 - n] === row) return [nameOf(row), " is already on the other side."];
      restate(withGiven(address("compare", ...compared.with(n, row).map((each) => present([each])))));
    }),
  );
  return true;
});

// Shares of one bar, as [label, chance, kind].
function chanceBar(shares) {
  return html(
    "div",
    { class: "chances" },
    html("div", { class: "split" }, shares.map(([, chance, kind]) => html("i", { class: kind, style: `flex-grow:${chance}`, "data-chance": chance }))),
    html("ul", {}, shares.map(([label, chance, kind]) => html("li", { class: kind }, html("b", {}, percent(chance)), " ", html("span", {}, label)))),
  );
}

function gameBar(a, b, given) {
  const [win, draw, loss] = gameChances(a, b, given);
  const middle = draw > 0.0005 ? [["draw", draw, "level"]] : [];
  return chanceBar([[teamOf(a), win, "first"], ...middle, [teamOf(b), loss, "second"]]);
}

function comparison(a, b) {
  const better = chanceBetter(a, b);
  const games = gamesOf(a);
  const { against, beside } = recordsOf(games);
  const meetings = games.filter((game) => game.others.some((side) => side.rows.includes(b)));
  // A range belongs to the rating with hindsight, and is never put beside the published one.
  const rating = (row) => (data.published ? tile(linkTo(row), String(data.published[row]), "as published") : tile(linkTo(row), ratingText(data.rating[row]), rangeText(row)));
  const hindsight = (row) => data.published && data.rating[row] !== null && tile([nameOf(row), ", with hindsight"], ratingText(data.rating[row]), rangeText(row));
  const key = data.placings ? ["ahead", against.get(b)?.[DREW] > 0 && "level", "behind"].filter(Boolean).join("–") : RECORD_KEY;
  const met = (record) => (data.placings ? record.filter((count, outcome) => count || outcome !== DREW).join("–") : recordText(record));
  const series = [a, b].map((row, n) => (data.published || data.moving) && seriesOf(row, data.colours[n], Boolean(data.published)));
  const given = givenNow();
  const names = odds().conditions.map(({ name }) => name).join(" and ");
  const from = data.published ? " From the ratings with hindsight." : names && ` It goes by the ratings, which leave out ${names}.`;
  const luck = `Luck plays its part in one ${data.noun}${names ? `, and so does what is set here` : ", so this is closer to even"}.`;
  return [
    html(
      "dl",
      { class: "tiles" },
      rating(a),
      rating(b),
      hindsight(a),
      hindsight(b),
      against.has(b) ? tile("Head to head", met(against.get(b)), [`${key} for `, nameOf(a)]) : tile("Head to head", "None", "they have never met"),
      beside.has(b) && tile("As partners", recordText(beside.get(b)), RECORD_KEY),
    ),
    guessWarning([a, b]),
    html(
      "div",
      { class: "beside" },
      part("Who is really better?", `The chance of having more skill, once luck is taken out.${from}`, chanceBar([[linkTo(a), better, "first"], [linkTo(b), 1 - better, "second"]])),
      part(data.placings ? "Who finishes ahead next time?" : "Who wins a game, one on one?", luck, conditionControls([[a], [b]], given), gameBar([a], [b], given)),
    ),
    series[0] && part(data.published ? "Published ratings over time" : "Ratings over time", null, chartOf(series)),
    meetings.length > 0 && part(["Their meetings, as ", nameOf(a), " saw them"], null, gameList(meetings.map((game) => ({ ...game, rival: b })).reverse(), ownLine, 5)),
  ];
}

views.compare = (parts) => {
  setUpCompare();
  const [a, b] = parts.length ? parts.map(([row]) => row) : data.leaders;
  compared = [a, a === b ? undefined : b];
  $$("#compare .picking .chips").forEach((holder, n) => {
    const remove = () => restate(withGiven(address("compare", ...compared.map((row, other) => present([other !== n && row])))));
    fill(holder, compared[n] !== undefined && chip(compared[n], remove));
  });
  fill($("#comparison"), compared.includes(undefined) ? html("p", { class: "aside" }, "Pick two players.") : comparison(...compared));
};
