// Long lists a page at a time, and tables that sort.

const PAGE_GROWTH = 4;

// Keeps `holder` filled with the first of some items, and `button` offering more. Returns `show(items)`.
function makePager(holder, button, first, render) {
  let items = [];
  let most = first;

  function draw() {
    fill(holder, items.slice(0, most).map(render));
    const next = most * PAGE_GROWTH;
    button.hidden = items.length <= first;
    if (items.length <= most) button.textContent = "Show fewer";
    else if (items.length <= next) button.textContent = `Show all ${NUMBERS.format(items.length)}`;
    else button.textContent = `Show ${NUMBERS.format(next)} of ${NUMBERS.format(items.length)}`;
  }

  button.onclick = () => {
    most = items.length <= most ? first : most * PAGE_GROWTH;
    draw();
    if (most === first) button.scrollIntoView({ block: "nearest" });
  };
  return (newItems, { keepLength = false, whole = false } = {}) => {
    [items, most] = [newItems, whole ? Infinity : keepLength ? most : first];
    draw();
  };
}

const moreButton = () => html("button", { type: "button", class: "more" });

// A header's `data-first` is the direction of its first sort. A cell sorts by its `data-sort`, else by its text.
// Cells without a value come last either way. Returns `show(rows)`.
function makeTable(table, button, first) {
  const headers = [...table.tHead.rows[0].cells];
  const page = makePager(table.tBodies[0], button, first, (row) => (linkNames(row), row));
  const collator = once(() => new Intl.Collator(undefined, { numeric: true }));
  let rows = [];

  function sorted() {
    const header = headers.find((each) => each.hasAttribute("aria-sort"));
    if (!header) return rows;
    const sign = header.getAttribute("aria-sort") === "ascending" ? 1 : -1;
    const byName = header.classList.contains("text");
    const value = (cell) =>
      byName ? $("bdi", cell).textContent : parseFloat(cell.dataset.sort ?? cell.textContent.replace("−", "-").replaceAll(",", ""));
    const order = byName
      ? (a, b) => sign * collator().compare(a, b)
      : (a, b) => Number.isNaN(a) - Number.isNaN(b) || sign * (a - b) || 0;
    const keyed = rows.map((row) => [value(row.cells[header.cellIndex]), row]);
    return keyed.sort((a, b) => order(a[0], b[0])).map(([, row]) => row);
  }

  for (const header of headers.filter((each) => each.dataset.first)) {
    const onclick = () => {
      const next = { ascending: "descending", descending: "ascending" }[header.getAttribute("aria-sort")];
      for (const other of headers) other.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", next ?? header.dataset.first);
      page(sorted(), { keepLength: true });
    };
    // The whole cell answers a click; the button is there for the keyboard.
    header.onclick = onclick;
    fill(header, html("button", { type: "button" }, [...header.childNodes]));
  }
  return (newRows, options) => {
    rows = newRows;
    page(sorted(), options);
  };
}

// A table of players. A column is {label, cell(item), sort(item)?, wide?}; the first one holds the name.
function playerTable(columns, items, first = 10) {
  const header = ({ label, wide }, n) =>
    html("th", { scope: "col", class: n ? wide && "wide" : "text", "data-first": n ? "descending" : "ascending" }, label);
  const cell = ({ cell, sort, wide }, n, item) =>
    html(n ? "td" : "th", { scope: !n && "row", class: wide && "wide", "data-sort": sort?.(item) }, cell(item));
  const table = html("table", { class: "board" }, html("thead", {}, html("tr", {}, columns.map(header))), html("tbody"));
  const button = moreButton();
  makeTable(table, button, first)(items.map((item) => html("tr", {}, columns.map((column, n) => cell(column, n, item)))));
  return [html("div", { class: "scroll" }, table), button];
}
