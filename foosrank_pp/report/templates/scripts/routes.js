// One view at a time, chosen by the address, so that every view has a link and Back works.

const PAGE_TITLE = document.title;
const sections = $$("main > section");
const scrolled = new Map();
let current = {};

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

// A typed link may differ in case or accents, as long as only one player fits.
function rowNamed(name) {
  if (data.names.includes(name)) return data.names.indexOf(name);
  const alike = matching(name).filter((row) => searchable()[row] === folded(name));
  return alike.length === 1 ? alike[0] : undefined;
}

function route({ inPlace = false } = {}) {
  if (current.hash === location.hash) return;
  const [name, ...parts] = location.hash.slice(1).split("?")[0].split("/");
  const section = document.getElementById(name)?.closest("main > section") ?? sections[0];
  const names = parts.map((each) => each.split("&").filter(Boolean).map(decoded));
  const unknown = names.flat().filter((each) => rowNamed(each) === undefined);
  const opening = current.hash === undefined;
  if (!opening) scrolled.set(current.hash, scrollY);
  current = { hash: location.hash };
  document.title = PAGE_TITLE;
  for (const each of sections) each.hidden = each !== section;
  for (const link of $$("nav a")) link.setAttribute("aria-current", link.hash === `#${section.id}` && "page");
  fill($("#unknown"), unknown.length > 0 && ["Nobody on this page is called ", html("bdi", {}, unknown.join(" or ")), "."]);
  views[section.id]?.(names.map((each) => [...new Set(present(each.map(rowNamed)))]));
  linkNames(section);
  if (opening || inPlace) return;
  section.focus({ preventScroll: true });
  scrollTo(0, scrolled.get(location.hash) ?? 0);
}

// Changes what a view shows, without a step for Back to undo.
function restate(hash) {
  location.replace(hash);
  route({ inPlace: true });
}

function follow(hash) {
  scrolled.delete(hash);
  location.assign(hash);
}

history.scrollRestoration = "manual";
document.documentElement.classList.remove("starting");
document.body.classList.add("scripted");
for (const section of sections) section.tabIndex = -1;
// A link that is followed opens its view at the top; only Back returns to where the reader was.
document.addEventListener("click", (event) => scrolled.delete(event.target.closest("a")?.hash));
window.addEventListener("hashchange", () => route());
setUpBoard();
route();
