// The leaderboard's search and filters, over rows that came with the page.

// By row: [rank, lowest plausible rank, highest, chance of being best]; a ladder has the rank alone.
const standings = (hidden) => new Map(data.views[hidden.join(" ")].map(([row, ...figures]) => [row, figures]));

function setUpBoard() {
  const [table, search, count, outside] = ["#leaderboard .board", "#search", "#count", "#outside"].map((id) => $(id));
  const boxes = $$("[name=hide]");
  const rows = [];
  const collect = (within) => $$("tbody a", within).forEach((link) => (rows[link.dataset.row] = link.closest("tr")));
  collect(table);
  // The idle players' rows, which the template escaped like the rest.
  const collectIdle = () => collect(Object.assign(html("template"), { innerHTML: $("#others").textContent }).content);
  const show = makeTable(table, $("#more"), data.firstRows);
  const ranked = new WeakMap();

  function setRank(row, view, figures) {
    if (ranked.get(row) === view) return;
    ranked.set(row, view);
    const [rank, low, high, best] = figures ?? [];
    fill(row.cells[0], rank ? String(rank) : rank === 0 ? "–" : html("small", {}, "not ranked"));
    if (data.published) return;
    const [range, chance] = [$(".ranks", row), $(".best", row)];
    range.textContent = !rank ? "" : (low === high ? low : `${low}–${high}`) + (rank < low || rank > high ? "†" : "");
    chance.textContent = rank ? percent(best) : "";
    chance.dataset.sort = best ?? "";
  }

  function update(whole = false) {
    const hidden = boxes.filter((box) => box.checked).map((box) => box.value);
    const standing = standings(hidden);
    const query = search.value.trim();
    // A search also finds those whom the filters hide, after the others.
    const found = query ? matching(query).sort((a, b) => standing.has(b) - standing.has(a)) : [...standing.keys()];
    if (found.some((row) => !rows[row])) collectIdle();
    for (const row of found) setRank(rows[row], hidden.join(), standing.get(row));
    show(found.map((row) => rows[row]), { whole });
    const figures = found.map((row) => standing.get(row));
    if (outside) outside.hidden = !figures.some((each) => each && (each[0] < each[1] || each[0] > each[2]));
    if (!found.length) count.textContent = query ? "Nobody matches." : "Everyone is hidden. Untick a box above.";
    else if (figures.includes(undefined)) count.textContent = "Players hidden by the boxes above are not ranked. Untick to rank them.";
    else if (query || found.length === data.names.length) count.textContent = "";
    else count.textContent = `Hiding ${NUMBERS.format(data.names.length - found.length)} of ${counted(data.names.length, "player")}.`;
  }

  for (const input of [search, ...boxes]) input.oninput = () => update();
  search.onkeydown = (event) => {
    const [row] = event.key === "Enter" && search.value.trim() ? offersFor(search.value) : [];
    if (row !== undefined) follow(address("player", [row]));
  };
  // Coming Back, a browser refills the controls after the scripts have run, and sends no event.
  window.addEventListener("pageshow", () => setTimeout(() => update()));
  // Paper has no button for the rest of the board.
  window.addEventListener("beforeprint", () => update(true));
  window.addEventListener("afterprint", () => update());
  update();
}

views.seasons = once(() => {
  for (const table of $$("#seasons table")) {
    const button = moreButton();
    table.parentElement.after(button);
    makeTable(table, button, data.firstRows)([...table.tBodies[0].rows]);
  }
  return true;
});
