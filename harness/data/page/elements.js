// Building elements. Every text goes in as a text node, so none is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.addEventListener("click", value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);
const number = (value) => Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });

const link = (text, onclick) => html("button", { class: "link", onclick }, text);

// Pairs with nothing to say are left out.
const fields = (pairs) =>
  html("dl", {}, pairs.filter(([, value]) => value).map(([label, value]) => [html("dt", {}, label), html("dd", {}, value)]));

function badge(verdict, isUnexpected, text = verdict, attributes = {}) {
  return html(attributes.onclick ? "button" : "span",
    { class: `verdict ${verdict}${isUnexpected ? " unexpected" : ""}`, ...attributes }, isUnexpected ? `! ${text}` : text);
}

// The whole table is one stop of the Tab key, and the arrow keys move among its buttons.
function grid(headings, rows) {
  const table = html("table", {},
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, rows.map(([first, ...cells]) =>
      html("tr", {}, html("th", { scope: "row" }, first), cells.map((cell) => html("td", {}, cell))))));
  table.querySelectorAll("button").forEach((button, i) => { button.tabIndex = i === 0 ? 0 : -1; });
  table.addEventListener("keydown", (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    const from = event.target.closest("td, th");
    if (!step || !from) return;
    event.preventDefault();
    let [row, column] = [from.parentElement.rowIndex, from.cellIndex];
    for (let cell; (cell = table.rows[row += step[0]]?.cells[column += step[1]]);) {
      const button = cell.querySelector("button");
      if (!button) continue;
      [event.target.tabIndex, button.tabIndex] = [-1, 0];
      return button.focus();
    }
  });
  return table;
}
