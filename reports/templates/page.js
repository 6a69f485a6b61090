"use strict";

const { charts, pool } = JSON.parse(document.getElementById("figures").textContent);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const controls = Object.fromEntries(all("nav select").map((select) => [select.name, select]));
const views = new Map(all(".chart").map((chart, number) => [chart, charts[number]]));
const words = (text) => text.split(" ").filter(Boolean);
const choice = (names) => names.map((name) => controls[name]?.value);

const AXIS = { gridcolor: "#edf0f4", zerolinecolor: "#c7ced9", automargin: true, title: { standoff: 8 } };
const THEME = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#465264" },
    colorway: ["#2563c9", "#d9822b", "#1a8754", "#8e4ec6", "#c8372d", "#12a0b0", "#c2489a", "#7a6a2f"],
    margin: { l: 10, r: 10, t: 30, b: 10 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hoverlabel: { namelength: -1 },
    xaxis: AXIS,
    yaxis: AXIS,
  },
};
const CONFIG = { responsive: true, displaylogo: false, modeBarButtons: [["toImage", "resetScale2d"]] };

function unpack(number) {
  const stored = pool[number];
  if (typeof stored !== "string") return structuredClone(stored);
  const bytes = Uint8Array.from(atob(stored.slice(1)), (letter) => letter.charCodeAt(0));
  const read = stored[0] === "d" ? (days) => new Date(days * 864e5).toISOString().slice(0, 10) : Number;
  return Array.from(new Float32Array(bytes.buffer), (value) => (Number.isFinite(value) ? read(value) : null));
}

function draw(chart, key) {
  const view = views.get(chart)[key];
  chart.hidden = !view;
  if (!view) return false;
  const [layout, ...traces] = view;
  const data = traces.map(([style, arrays]) => {
    const trace = unpack(style);
    for (const name in arrays) trace[name] = unpack(arrays[name]);
    return trace;
  });
  const frame = { height: 320, template: THEME, ...unpack(layout) };
  chart.style.height = `${frame.height}px`;
  Plotly.newPlot(chart, data, frame, CONFIG);
  return true;
}

function filter(table, key) {
  const rows = all("tbody tr", table);
  for (const row of rows) row.hidden = row.dataset.key !== key;
  table.hidden = rows.every((row) => row.hidden);
  return !table.hidden;
}

// Only the cards in sight are drawn, and only when their choice has changed.
function refresh() {
  const used = new Set();
  for (const card of all(".card").filter((card) => !card.closest("[hidden]"))) {
    const by = words(card.dataset.by);
    const key = JSON.stringify(choice(by));
    by.forEach((name) => used.add(name));
    if (card.dataset.shown === key) continue;
    card.dataset.shown = key;
    const chart = card.querySelector(".chart");
    const shown = chart ? draw(chart, key) : !by.length || filter(card.querySelector("table"), key);
    card.querySelector(".nothing").hidden = shown;
    card.querySelector("small").textContent = choice(by)
      .map((value, place) => (by[place] === "horizon" ? `${value}-bar` : value))
      .join(" · ");
  }
  for (const name in controls) controls[name].parentElement.hidden = !used.has(name);
  for (const table of all("[data-picks]")) {
    const key = JSON.stringify(choice(words(table.dataset.picks)));
    for (const row of all("tbody tr", table)) row.classList.toggle("picked", row.dataset.key === key);
  }
}

function openTab(number) {
  all("[role=tab]").forEach((tab, place) => tab.setAttribute("aria-selected", place === number));
  all("[role=tabpanel]").forEach((panel, place) => (panel.hidden = place !== number));
  refresh();
  dispatchEvent(new Event("resize"));
}

function pick(row) {
  const values = JSON.parse(row.dataset.key);
  const selects = words(row.closest("table").dataset.picks).map((name) => controls[name]);
  const offered = (select, place) => select && [...select.options].some((option) => option.value === values[place]);
  if (!selects.every(offered)) return;
  selects.forEach((select, place) => (select.value = values[place]));
  refresh();
  if (!row.closest("[role=tabpanel]")) document.querySelector("nav").scrollIntoView();
}

function sort(head) {
  const descending = head.getAttribute("aria-sort") === "ascending";
  all("th", head.parentElement).forEach((other) => other.removeAttribute("aria-sort"));
  head.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const body = head.closest("table").tBodies[0];
  const text = (row) => row.cells[head.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replace(/[,<]/g, ""));
  const order = head.matches(".text") ? (a, b) => text(a).localeCompare(text(b)) : (a, b) => number(a) - number(b);
  const blank = (row) => text(row) === "–";
  body.append(...[...body.rows].sort((a, b) => blank(a) - blank(b) || (descending ? order(b, a) : order(a, b))));
}

all("[role=tab]").forEach((tab, number) => tab.addEventListener("click", () => openTab(number)));
all("nav select").forEach((select) => select.addEventListener("change", refresh));
all("[data-picks] tbody tr").forEach((row) => row.addEventListener("click", () => pick(row)));
all(".heads th").forEach((head) => head.addEventListener("click", () => sort(head)));
openTab(0);
