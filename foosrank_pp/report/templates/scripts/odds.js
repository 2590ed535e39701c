// Chances, from the normal summary of everyone's skill that odds.py describes.

const odds = stored("odds");
const SIMULATED_EVENTS = 20_000;
const MOST_TO_SPLIT = 12;

const linkOf = once(() => new Map(odds().links.map(([a, b, correlation]) => [`${a} ${b}`, correlation])));

function covariance(a, b) {
  const { sd, factors } = odds();
  if (a === b) return sd[a] ** 2;
  const shared = sum(factors[a].map((loading, n) => loading * factors[b][n])) / odds().unit ** 2;
  return sd[a] * sd[b] * (shared + (linkOf().get(`${Math.min(a, b)} ${Math.max(a, b)}`) ?? 0));
}

// The mean and sd of side A's average skill less side B's.
function lead(a, b) {
  const weights = [...a.map((row) => [row, 1 / a.length]), ...b.map((row) => [row, -1 / b.length])];
  const mean = sum(weights.map(([row, weight]) => weight * odds().mean[row]));
  const variance = sum(weights.flatMap(([one, u]) => weights.map(([other, v]) => u * v * covariance(one, other))));
  return [mean, Math.sqrt(Math.max(variance, 1e-6))];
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
  const [mean, sd] = lead([a], [b]);
  return expectation((z) => clamp(0.5 + 50 * (mean / sd + z), 0, 1));
}

function alongCurve(values, difference) {
  const at = clamp(difference / odds().step + (values.length - 1) / 2, 0, values.length - 1);
  const below = Math.min(Math.floor(at), values.length - 2);
  return values[below] + (at - below) * (values[below + 1] - values[below]);
}

// The chances that A wins, of a draw, and that B wins.
function gameChances(a, b, home = false) {
  const { curve, side, shortHanded } = odds();
  const [mean, sd] = lead(a, b);
  const shifted = mean + (home ? side : 0) - Math.sign(b.length - a.length) * shortHanded;
  return curve.map((values) => expectation((z) => alongCurve(values, shifted + sd * z)));
}

// The most even way to divide these players into sides of the present sizes.
function fairestSides(a, b, home) {
  const everyone = [...a, ...b];
  let best = { gap: Infinity };
  for (let mask = 0; mask < 2 ** everyone.length; mask++) {
    const sides = [1, 0].map((bit) => everyone.filter((_, n) => ((mask >> n) & 1) === bit));
    if (sides[0].length !== a.length) continue;
    const [win, , loss] = gameChances(...sides, home);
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
function placeChances(entrants) {
  const average = (rows, value) => sum(rows.map(value)) / rows.length;
  const means = entrants.map((rows) => average(rows, (row) => odds().mean[row]));
  const lower = cholesky(entrants.map((a) => entrants.map((b) => average(a, (one) => average(b, (other) => covariance(one, other))))));
  const chances = entrants.map(() => entrants.map(() => 0));
  const [uniform, order] = [uniforms(), [...entrants.keys()]];
  const [normals, shown] = [new Float64Array(order.length), new Float64Array(order.length)];
  for (let event = 0; event < SIMULATED_EVENTS; event++) {
    for (let i = 0; i < order.length; i++) {
      normals[i] = Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
      shown[i] = means[i] - odds().luck * Math.log(-Math.log(uniform()));
      for (let j = 0; j <= i; j++) shown[i] += lower[i][j] * normals[j];
    }
    order.sort((a, b) => shown[b] - shown[a]).forEach((entrant, place) => (chances[entrant][place] += 1 / SIMULATED_EVENTS));
  }
  return chances;
}

const neverLinked = (rows) => new Set(rows.map((row) => odds().groups[row]).filter((group) => group >= 0)).size > 1;
const guessWarning = (rows) =>
  neverLinked(rows) && html("p", { class: "warnings" }, `No chain of ${data.noun}s links all these players, so this is only a guess.`);
