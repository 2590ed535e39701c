// What every view shares. The scripts are joined into one module, in the order that page.py gives.
// A player is known by their row on the board, which is negative for guests and the hidden.
// Users' text reaches the page only as text nodes.

const DAY = 86_400_000;

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const sum = (values) => values.reduce((total, value) => total + value, 0);

function once(make) {
  let value;
  return () => (value ??= make());
}

// The larger blocks are parsed only when a view asks for them.
const stored = (name) => once(() => JSON.parse($(`#data-${name}`).textContent));
const data = stored("board")();

// Children that are null, undefined or false are left out, and lists are flattened.
const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);
const fill = (element, ...children) => element.replaceChildren(...present(children));

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  fill(element, children);
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const NUMBERS = new Intl.NumberFormat("en");
const counted = (count, noun) => `${NUMBERS.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (chance) => (chance < 0.01 ? "<1%" : chance > 0.99 ? ">99%" : `${Math.round(100 * chance)}%`);
const ratingText = (rating) => (Number(rating.toFixed(data.digits)) + 0).toFixed(data.digits).replace("-", "−");
const joined = (items, between) => items.flatMap((item, n) => (n ? [between, item] : [item]));

function ordinal(number) {
  const teen = Math.floor(number / 10) % 10 === 1;
  return number + ((!teen && [, "st", "nd", "rd"][number % 10]) || "th");
}

function movement(points, decimals = 0) {
  const size = Math.abs(points).toFixed(decimals);
  if (Number(size) === 0) return html("span", {}, size);
  return html("span", { class: points > 0 ? "up" : "down" }, (points > 0 ? "+" : "−") + size);
}

// Time is days since 1970, or the game's number in a log that does not span two dates.
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const dateOf = (day) => new Date(day * DAY);
const monthText = (day) => `${MONTHS[dateOf(day).getUTCMonth()]} ${dateOf(day).getUTCFullYear()}`;
const timeText = (time) => (data.dated ? `${dateOf(time).getUTCDate()} ${monthText(time)}` : `${data.noun} ${time}`);

// An address holds names and not rows, so that a link still works on next week's page.
// Each of its parts is a list of players: #forecast/Ann&Bo/Cy&Di.
const address = (view, ...parts) =>
  [`#${view}`, ...parts.map((rows) => rows.map((row) => encodeURIComponent(data.names[row])).join("&"))].join("/");
// After a question mark come a fixture's conditions: #forecast/Ann/Bo?home&surface=Clay.
const givenNow = () => new URLSearchParams(location.hash.split("?").slice(1).join("?"));
const withGiven = (hash, given = givenNow()) => hash.split("?")[0] + (String(given) && `?${given}`);
const nameOf = (row) => html("bdi", {}, data.names[row]);
const linkTo = (row) => (row < 0 ? html("i", {}, html("bdi", {}, data.standIns[-1 - row])) : html("a", { href: address("player", [row]) }, nameOf(row)));
const teamOf = (rows) => joined(rows.map(linkTo), " & ");

// Names that came with the page become links only here, since a player's view needs scripts.
function linkNames(within) {
  for (const link of $$("a[data-row]:not([href])", within)) link.href = address("player", [Number(link.dataset.row)]);
}

// Each view shows itself from the parts of the address.
const views = {};
