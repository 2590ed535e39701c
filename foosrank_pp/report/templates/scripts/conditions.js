// The controls for a fixture's conditions, and the ranking under any of them: #ranking?surface=Clay.

function give(key, value) {
  const [given, focused] = [givenNow(), document.activeElement?.dataset.key];
  if (value === null) given.delete(key);
  else given.set(key, value);
  restate(withGiven(location.hash, given));
  $$("section:not([hidden]) [data-key]").find((control) => control.dataset.key === focused)?.focus();
}

function conditionControl(condition, rows, given) {
  const [key, value] = [conditionKey(condition, rows), valueOf(condition, rows, given)];
  const shared = { "data-key": key, onchange: (event) => give(key, event.target.value) };
  const option = (level) => html("option", { value: level, selected: level === value && "" }, level || "not known");
  const control = condition.numeric ? html("input", { type: "number", step: "any", value, ...shared }) : html("select", shared, [...condition.values, ""].map(option));
  return html("label", {}, html("bdi", {}, condition.name), condition.bySide && [" of ", joined(rows.map(nameOf), " & ")], " ", control);
}

function conditionControls(sides, given) {
  const controls = odds().conditions.flatMap((condition) => (condition.bySide ? sides.filter((rows) => rows.length) : [[]]).map((rows) => conditionControl(condition, rows, given)));
  return controls.length > 0 && html("p", { class: "controls conditions" }, controls);
}

// What a player's offsets are by, whether that is a column of the game or their place in a team.
function rankingChoices() {
  const choices = odds().offsets.filter(({ column }) => column).map(({ column, keys }) => {
    const values = [...new Set(keys.map((key) => key.replace(/^\d+ /, "")))].sort();
    return odds().conditions.find(({ name }) => name === column) ?? { name: column, values, latest: values };
  });
  return choices.filter(({ bySide }) => !bySide);
}

views.ranking = () => {
  const [given, choices] = [givenNow(), rankingChoices()];
  for (const choice of choices) given.set(choice.name, valueOf(choice, [], given));
  const rated = (row) => ({ row, added: data.perPoint * (formMean(strengthOf([row], given)) - odds().mean[row]) });
  const total = ({ row, added }) => data.rating[row] + added;
  const items = [...standings("idle" in data.views ? ["idle"] : []).keys()].map(rated).sort((a, b) => total(b) - total(a));
  const own = odds().conditions.filter(({ bySide }) => bySide);
  const columns = [
    { label: "Player", cell: ({ row }) => linkTo(row) },
    { label: "Rank", cell: (item) => String(items.indexOf(item) + 1) },
    { label: "Strength", cell: (item) => html("b", {}, ratingText(total(item))) },
    { label: "Above rating", cell: ({ added }) => movement(added, data.digits) },
    ...own.map((condition) => ({ label: condition.name, wide: true, cell: ({ row }) => html("bdi", {}, valueOf(condition, [row], given)) })),
  ];
  const controls = choices.length > 0 && html("p", { class: "controls conditions" }, choices.map((choice) => conditionControl(choice, [], given)));
  fill($("#ranked"), controls, playerTable(columns, items, data.firstRows));
};
