// Finding players by name, and the box that picks one.

const MOST_OFFERS = 8;
// Unicode does not take these apart into a letter and an accent.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };

function folded(text) {
  const lower = text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const plain = lower.replace(/[ßæœøłđðþı]/g, (letter) => PLAIN_LETTERS[letter]);
  return plain.replace(/['’]/g, "").replace(/[\s\-‐–_.,]+/g, " ").trim() || lower.trim();
}

const searchable = once(() => data.names.map(folded));

// The rows whose name holds every word of the query, in any order.
function matching(query) {
  const words = folded(query).split(" ");
  return [...data.names.keys()].filter((row) => words.every((word) => searchable()[row].includes(word)));
}

// The likeliest meaning first: the whole name, then whole words, then beginnings, and among equals the active.
function offersFor(query) {
  const wanted = folded(query);
  const words = wanted.split(" ");
  const closeness = (row) => {
    const name = ` ${searchable()[row]} `;
    const fits = [(word) => name.includes(` ${word} `), (word) => name.includes(` ${word}`)].map((test) => words.every(test));
    return 2 * sum([searchable()[row] === wanted, ...fits]) - data.idle[row];
  };
  const scored = matching(query).map((row) => [closeness(row), row]);
  return scored.sort((a, b) => b[0] - a[0]).map(([, row]) => row);
}

// The second click of a double click would land on whatever took the first one's place.
let lastPick = -Infinity;
const repeatsPick = (event) => event.detail > 1 && event.timeStamp - lastPick < 1000;
for (const type of ["mousedown", "click"]) {
  const swallow = (event) => repeatsPick(event) && (event.preventDefault(), event.stopPropagation());
  document.addEventListener(type, swallow, { capture: true });
}

// Turns a `.picker` into a combobox. `pick(row)` may refuse by returning the reason.
function makePicker(holder, pick) {
  const [input, list, status] = ["input", "[role=listbox]", "[role=status]"].map((part) => $(part, holder));
  let offers = [];
  let active = 0;

  function show() {
    const option = (row, n) =>
      html(
        "li",
        { id: `${list.id}-${n}`, role: "option", "aria-selected": String(n === active), onclick: (event) => choose(row, event) },
        nameOf(row),
        html("small", {}, data.idle[row] ? "idle · " : "", ratingText((data.published ?? data.rating)[row])),
      );
    fill(list, offers.map(option));
    list.hidden = !offers.length;
    input.setAttribute("aria-expanded", offers.length > 0);
    if (offers.length) input.setAttribute("aria-activedescendant", `${list.id}-${active}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function open() {
    [offers, active] = [offersFor(input.value).slice(0, MOST_OFFERS), 0];
    fill(status, !offers.length && "Nobody matches.");
    show();
  }

  function close() {
    offers = [];
    show();
  }

  function choose(row, event) {
    lastPick = event.timeStamp;
    input.value = "";
    close();
    fill(status, pick(row));
  }

  input.oninput = input.onclick = open;
  input.onblur = close;
  // Keeps the focus in the box, so that the list is still there when the click comes.
  list.onmousedown = (event) => event.preventDefault();
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && !offers.length) open();
    else if (step) {
      active = (active + step + offers.length) % offers.length;
      show();
    } else if (event.key === "Enter" && !event.isComposing && offers.length) choose(offers[active], event);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  };
}

function removeButton(row, remove) {
  const onclick = (event) => {
    lastPick = event.timeStamp;
    // The button is about to go, and would take the keyboard's place on the page with it.
    if (event.detail === 0) $("input", event.target.closest(".picking")).focus();
    $("[role=status]", event.target.closest(".picking")).textContent = "";
    remove();
  };
  return html("button", { type: "button", class: "remove", "aria-label": `Remove ${data.names[row]}`, onclick }, "×");
}

const chip = (row, remove) => html("li", {}, linkTo(row), removeButton(row, remove));
