// Chances, from the joint distribution that odds.py describes. A form is a weighted sum of its items, as
// {terms: [[item, weight]], unseen}, where `unseen` is the variance of offsets that the log has no game for.
// `given` holds a fixture's conditions, as in the address.

const odds = stored("odds");
const SIMULATED_PLACES = 600_000;
const MOST_TO_SPLIT = 12;

const linkOf = once(() => new Map(odds().links.map(([a, b, correlation]) => [`${a} ${b}`, correlation])));

function covariance(a, b) {
  const { sd, factors } = odds();
  if (a === b) return sd[a] ** 2;
  const shared = sum(factors[a].map((loading, n) => loading * factors[b][n])) / odds().unit ** 2;
  return sd[a] * sd[b] * (shared + (linkOf().get(`${Math.min(a, b)} ${Math.max(a, b)}`) ?? 0));
}

const formMean = ({ terms }) => sum(terms.map(([item, weight]) => weight * odds().mean[item]));
const formCovariance = (a, b) => sum(a.terms.flatMap(([one, u]) => b.terms.map(([other, v]) => u * v * covariance(one, other)))) + (a === b ? (a.unseen ?? 0) : 0);

// Bends a standard normal value to a form's skewness, as a shifted log-normal. One big win leaves a newcomer's skill lopsided.
function skewing(form) {
  const third = sum(form.terms.map(([item, weight]) => (weight * odds().sd[item]) ** 3 * odds().skew[item]));
  const skewness = third / Math.max(formCovariance(form, form), 1e-6) ** 1.5;
  const variation = 2 * Math.sinh(Math.asinh(skewness / 2) / 3);
  const width = Math.sign(variation) * Math.sqrt(Math.log1p(variation ** 2));
  return (z) => (Math.abs(variation) < 1e-4 ? z : Math.expm1(width * z - width ** 2 / 2) / variation);
}

const times = (terms, factor) => terms.map(([item, weight]) => [item, factor * weight]);

// A condition's value, for the game or for one side: as given, or else as it last was.
const conditionKey = ({ name, bySide }, rows) => (bySide ? `${name}:${data.names[rows[0]]}` : name);
const valueOf = (condition, rows, given) => given.get(conditionKey(condition, rows)) ?? condition.latest[condition.bySide ? rows[0] : 0] ?? "";

// The terms for a condition's value, among the items that it has for each of its values.
function termsAt({ numeric, values }, items, value) {
  if (!items || value === "") return [];
  if (!numeric) return values.includes(value) ? [[items[values.indexOf(value)], 1]] : [];
  if (!Number.isFinite(Number(value))) return [];
  const below = clamp(values.findLastIndex((each) => each <= value), 0, values.length - 2);
  const share = (value - values[below]) / (values[below + 1] - values[below]);
  return [[items[below], 1 - share], [items[below + 1], share]];
}

const offsetItems = once(() => odds().offsets.map(({ keys, first }) => new Map(keys.map((key, n) => [key, first + n]))));

function offsetKeys({ column }, rows, given) {
  if (!column) return rows.flatMap((a) => rows.filter((b) => a < b).map((b) => `${a} ${b}`));
  const condition = odds().conditions.find(({ name }) => name === column);
  const inTeam = (n) => given.get(column) ?? (column === "team-size" ? rows.length : rows.length > 1 ? n + 1 : "");
  return rows.map((row, n) => [row, condition ? valueOf(condition, rows, given) : inTeam(n)]).filter(([, level]) => level !== "").map((key) => key.join(" "));
}

function strengthOf(rows, given) {
  const form = { terms: rows.map((row) => [row, 1 / rows.length]), unseen: 0 };
  odds().offsets.forEach((offsets, n) => {
    const keys = offsetKeys(offsets, rows, given);
    for (const item of keys.map((key) => offsetItems()[n].get(key))) {
      if (item === undefined) form.unseen += offsets.unseen / keys.length ** 2;
      else form.terms.push([item, 1 / keys.length]);
    }
  });
  for (const each of odds().conditions) if (each.bySide) form.terms.push(...termsAt(each, each.points, valueOf(each, rows, given)));
  return form;
}

// Gauss and Hermite's rule of five points, as [z, chance].
const FIVE_POINTS = [[0, 0.533333], ...[1, -1].flatMap((sign) => [[sign * 1.355626, 0.222076], [sign * 2.85697, 0.011257]])];

// A fixture's sharpness: its mean, and a form that varies as it does.
function sharpnessOf(given) {
  const each = odds().conditions.map((condition) => termsAt(condition, condition.factors, valueOf(condition, [], given))).filter((terms) => terms.length);
  const factor = each.reduce((product, terms) => (product * formMean({ terms })) / odds().unit, 1);
  return [factor, { terms: each.flatMap((terms) => times(terms, factor / formMean({ terms }))) }];
}

// These forms times the sharpness, which is log-normal: a mixture of [chance, means, covariances].
function sharpened(forms, given) {
  const [factor, doubt] = sharpnessOf(given);
  const [means, spread] = [forms.map(formMean), formCovariance(doubt, doubt)];
  const shared = forms.map((form) => formCovariance(doubt, form));
  const width = Math.sqrt(Math.log(1 + Math.max(spread, 0) / factor ** 2));
  // By Stein's lemma, this is each form's covariance with the sharpness's logarithm, in sds of that.
  const lean = shared.map((each) => (width ? each / factor / width : 0));
  const left = forms.map((a, i) => forms.map((b, j) => formCovariance(a, b) - lean[i] * lean[j]));
  // The sharper the games, the less skill they imply and the better it is known. This is the slope of its log variance.
  const narrowing = width ? formCovariance(doubt, { terms: [[odds().scatter, 1 / odds().unit]] }) / factor / width : 0;
  return (width ? FIVE_POINTS : [[0, 1]]).map(([z, chance]) => {
    const at = factor * Math.exp(width * z - width ** 2 / 2);
    const scale = at ** 2 * Math.exp(narrowing * z - narrowing ** 2 / 2);
    return [chance, means.map((mean, i) => at * (mean + lean[i] * z)), left.map((row) => row.map((each) => scale * each))];
  });
}

// Slices of the standard normal, 0.02 wide: their middles and their chances.
const NORMAL = once(() => {
  const points = Array.from({ length: 501 }, (_, n) => (n - 250) / 50);
  const heights = points.map((z) => Math.exp((-z * z) / 2));
  const total = sum(heights);
  return points.map((z, n) => [z, heights[n] / total]);
});
const expectation = (value) => sum(NORMAL().map(([z, chance]) => chance * value(z)));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function chanceBetter(a, b) {
  const [row, column] = [a, b].map((each) => data.matrix.rows.indexOf(each));
  if (row >= 0 && column >= 0) return data.matrix.chances[row][column];
  const lead = { terms: [[a, 1], [b, -1]] };
  const [mean, sd] = [formMean(lead), Math.sqrt(Math.max(formCovariance(lead, lead), 1e-6))];
  const skewed = skewing(lead);
  return expectation((z) => clamp(0.5 + 50 * (mean / sd + skewed(z)), 0, 1));
}

// Linear interpolation among `count` evenly spaced values, at so many steps from the middle one.
function between(count, steps, value) {
  if (count === 1) return value(0);
  const at = clamp(steps + (count - 1) / 2, 0, count - 1);
  const below = Math.min(Math.floor(at), count - 2);
  return (below + 1 - at) * value(below) + (at - below) * value(below + 1);
}

// The chances that A wins, of a draw, and that B wins.
function gameChances(a, b, given) {
  const { conditions, curves, step, pace, home, shortHanded, doubts, twists, unit } = odds();
  const [own, other] = [strengthOf(a, given), strengthOf(b, given)];
  const terms = [...own.terms, ...times(other.terms, -1)];
  for (const each of conditions) if (!each.bySide) terms.push(...termsAt(each, each.points, valueOf(each, a, given)));
  if (home && given.has("home")) terms.push([home[0], 1]);
  if (shortHanded) terms.push([shortHanded[0], Math.sign(b.length - a.length)]);
  const lead = { terms, unseen: own.unseen + other.unseen };
  const [mixture, skewed] = [sharpened([lead], given), skewing(lead)];
  const total = pace ? sum([a, b].flatMap((rows) => rows.map((row) => pace[row] / rows.length))) : 0;
  const along = (values, mean, sd) => expectation((z) => between(values.length, (mean + sd * skewed(z)) / step, (n) => values[n]));
  const chance = (values) => sum(mixture.map(([share, [mean], [[variance]]]) => share * along(values, mean, Math.sqrt(Math.max(variance, 0)))));
  // The outcome's own parameters may vary with the lead. By Stein's lemma that adds their covariance times a cross derivative.
  const [factor, doubt] = sharpnessOf(given);
  const varying = { terms: [...times(terms, factor), ...times(doubt.terms, formMean(lead))] };
  const twist = (result) => sum(doubts.map((item, n) => (formCovariance({ terms: [[item, 1]] }, varying) / unit ** 2) * chance(twists[n][result])));
  return [0, 1, 2].map((result) => clamp(between(curves.length, total, (n) => chance(curves[n][result])) + twist(result), 0, 1));
}

// The most even way to divide these players into sides of the present sizes.
function fairestSides(a, b, given) {
  const everyone = [...a, ...b];
  let best = { gap: Infinity };
  for (let mask = 0; mask < 2 ** everyone.length; mask++) {
    const sides = [1, 0].map((bit) => everyone.filter((_, n) => ((mask >> n) & 1) === bit));
    if (sides[0].length !== a.length) continue;
    const [win, , loss] = gameChances(...sides, given);
    if (Math.abs(win - loss) < best.gap - 1e-9) best = { gap: Math.abs(win - loss), sides };
  }
  return best.sides;
}

// Park and Miller's generator, so that the same field always gets the same figures.
function uniforms() {
  let state = 20_240_229;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

function cholesky(matrix) {
  const lower = matrix.map(() => []);
  matrix.forEach((row, i) => {
    for (let j = 0; j <= i; j++) {
      const rest = row[j] - sum(lower[j].slice(0, j).map((value, k) => value * lower[i][k]));
      lower[i][j] = i === j ? Math.sqrt(Math.max(rest, 0)) : lower[j][j] > 1e-3 ? rest / lower[j][j] : 0;
    }
  });
  return lower;
}

// Each entrant's chance of each place, by simulation: the order of skill plus Gumbel noise (Plackett-Luce).
function placeChances(entrants, given) {
  const chances = entrants.map(() => entrants.map(() => 0));
  const [uniform, order] = [uniforms(), [...entrants.keys()]];
  const [normals, shown] = [new Float64Array(order.length), new Float64Array(order.length)];
  const forms = entrants.map((rows) => strengthOf(rows, given));
  const skewed = forms.map(skewing);
  for (const [share, means, covariances] of sharpened(forms, given)) {
    const sds = covariances.map((row, i) => Math.sqrt(Math.max(row[i], 1e-6)));
    const [lower, events] = [cholesky(covariances), Math.ceil(share * Math.max(SIMULATED_PLACES / order.length, 20_000))];
    for (let event = 0; event < events; event++) {
      for (let i = 0; i < order.length; i++) {
        normals[i] = Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
        let shift = 0;
        for (let j = 0; j <= i; j++) shift += lower[i][j] * normals[j];
        shown[i] = means[i] + sds[i] * skewed[i](shift / sds[i]) - odds().luck * Math.log(-Math.log(uniform()));
      }
      order.sort((a, b) => shown[b] - shown[a]).forEach((entrant, place) => (chances[entrant][place] += share / events));
    }
  }
  return chances;
}

const neverLinked = (rows) => new Set(rows.map((row) => odds().groups[row]).filter((group) => group >= 0)).size > 1;
const guessWarning = (rows) =>
  neverLinked(rows) && html("p", { class: "warnings" }, `No chain of ${data.noun}s links all these players, so this is only a guess.`);
