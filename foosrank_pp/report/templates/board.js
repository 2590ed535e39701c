// The leaderboard's search and filters. Names reach the page only through textContent.

const data = JSON.parse(document.getElementById("data").textContent);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
const searchable = data.names.map(folded);

function setUpBoard() {
  const table = document.querySelector(".board");
  const rows = [...table.tBodies[0].rows];
  const [search, count, more] = ["search", "count", "more"].map((id) => document.getElementById(id));
  const boxes = [...document.getElementsByName("hide")];
  const percent = (p) => (p < 0.01 ? "<1%" : p > 0.99 ? ">99%" : `${Math.round(100 * p)}%`);
  let expanded = false;

  function show() {
    const query = folded(search.value);
    const view = data.views[boxes.filter((box) => box.checked).map((box) => box.value).join(" ")];
    const standing = new Map(view.map(([row, ...figures]) => [row, figures]));
    // A search also finds hidden players, who then have no rank.
    const found = query ? [...rows.keys()].filter((row) => searchable[row].includes(query)) : [...standing.keys()];
    const shown = expanded ? found : found.slice(0, data.firstRows);
    for (const row of shown) {
      const [rank, range, best] = standing.get(row) ?? ["–", "–", null];
      const cells = rows[row].cells;
      cells[0].textContent = rank;
      cells[5].textContent = range;
      cells[6].textContent = best === null ? "–" : percent(best);
    }
    table.tBodies[0].replaceChildren(...shown.map((row) => rows[row]));
    rescale(shown);
    const hidden = query ? 0 : rows.length - found.length;
    count.textContent = !shown.length ? "Nobody matches." : hidden ? `Hiding ${hidden.toLocaleString("en")} of ${rows.length.toLocaleString("en")} players.` : "";
    more.hidden = found.length <= data.firstRows;
    more.textContent = expanded ? "Show fewer" : `Show all ${found.length.toLocaleString("en")}`;
  }

  function rescale(shown) {
    const ends = (name) => shown.map((row) => Number(rows[row].querySelector("i").style.getPropertyValue(name)));
    table.style.setProperty("--from", Math.min(...ends("--low")) - 1);
    table.style.setProperty("--to", Math.max(...ends("--high")) + 1);
  }

  for (const input of [search, ...boxes]) input.addEventListener("input", show);
  more.addEventListener("click", () => {
    expanded = !expanded;
    show();
    if (!expanded) more.scrollIntoView({ block: "nearest" });
  });
  show();
}

for (const controls of document.querySelectorAll(".controls")) controls.hidden = false;
setUpBoard();
