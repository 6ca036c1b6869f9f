// Draws every element that has a data-chart attribute: bars for amounts and a line for shares,
// over the previous period in grey.
"use strict";

/**
 * @typedef {object} Chart
 * @property {string} label
 * @property {"count" | "tokens" | "percent" | "dollars"} unit
 * @property {string} zone
 * @property {boolean} hourly
 * @property {number[]} times
 * @property {(number | null)[]} values
 * @property {(number | null)[]} previous
 * @property {number[]} previousTimes
 * @property {string[]} links
 */

const AXIS_FONT = "11px Inter, system-ui, sans-serif";
const TICK_SPACING = 90;
// Half a stop is no mark for an axis.
const WHOLE_STEPS = Array.from({ length: 16 }, (_, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();
/** @type {Intl.DateTimeFormatOptions} */
const DAY = { month: "short", day: "numeric" };
/** @type {Intl.DateTimeFormatOptions} */
const HOUR = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };

/** @type {Map<HTMLElement, uPlot>} */
const plots = new Map();

const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target instanceof HTMLElement) plots.get(target)?.setSize({ width: target.clientWidth, height: target.clientHeight });
  }
});

/**
 * Returns a colour that the stylesheet gives the element, read at each redraw so that it follows the theme.
 * @param {Element} element
 * @param {string} property
 */
function themeColour(element, property) {
  return () => getComputedStyle(element).getPropertyValue(property);
}

/**
 * @param {Chart["unit"]} unit
 * @param {boolean} short
 * @returns {(value: number | null) => string}
 */
function numberFormat(unit, short) {
  const digits = new Intl.NumberFormat("en", {
    notation: short || unit === "tokens" ? "compact" : "standard",
    minimumFractionDigits: unit === "dollars" && !short ? 2 : 0,
    maximumFractionDigits: unit === "dollars" ? 2 : 1,
  });
  return (value) => (value === null ? "–" : (unit === "dollars" ? "$" : "") + digits.format(value) + (unit === "percent" ? "%" : ""));
}

/**
 * @param {Chart} chart
 * @param {Intl.DateTimeFormatOptions} parts
 * @returns {(time: number) => string}
 */
function timeFormat(chart, parts) {
  const clock = new Intl.DateTimeFormat("en", { timeZone: chart.zone, ...parts });
  return (time) => clock.format(time * 1000);
}

/**
 * Returns the times that have room for a label, a round number of hours or weeks apart where they can be.
 * @param {Chart} chart
 * @param {number} width
 */
function ticks(chart, width) {
  const fewest = Math.ceil((chart.times.length * TICK_SPACING) / width);
  const step = (chart.hourly ? [1, 2, 3, 6, 12, 24] : [1, 2, 7]).find((round) => round >= fewest) ?? 7 * Math.ceil(fewest / 7);
  return chart.times.filter((_, i) => i % step === 0);
}

/**
 * Shows the values under the pointer, and makes a click lead to the rows behind them.
 * @param {uPlot} plot
 * @param {Chart} chart
 */
function addPointer(plot, chart) {
  const when = timeFormat(chart, chart.hourly ? { ...DAY, ...HOUR } : { weekday: "short", ...DAY });
  const format = numberFormat(chart.unit, false);
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });
  plot.over.append(tip);
  plot.hooks.setCursor = [
    ({ cursor: { idx, left = 0 } }) => {
      tip.hidden = idx == null;
      if (idx == null) return;
      const value = Object.assign(document.createElement("strong"), { textContent: format(chart.values[idx]) });
      const before = idx < chart.previousTimes.length ? `${format(chart.previous[idx])} on ${when(chart.previousTimes[idx])}` : "";
      tip.replaceChildren(when(chart.times[idx]), value, before);
      tip.style.left = `${left > plot.over.clientWidth / 2 ? left - tip.offsetWidth - 12 : left + 12}px`;
    },
  ];
  plot.over.addEventListener("click", () => {
    if (plot.cursor.idx != null) location.assign(chart.links[plot.cursor.idx]);
  });
}

/** @param {HTMLElement} element */
function drawChart(element) {
  /** @type {Chart} */
  const chart = JSON.parse(element.dataset.chart ?? "");
  const share = chart.unit === "percent";
  const step = chart.hourly ? 3600 : 86400;
  const [hour, day] = [timeFormat(chart, HOUR), timeFormat(chart, DAY)];
  const colours = ["outline-color", "column-rule-color", "color", "border-top-color"];
  const [accent, pale, quiet, line] = colours.map((property) => themeColour(element, property));
  /** @type {(colour: () => string, breadth: number) => uPlot.Series} */
  const series = (colour, breadth) =>
    share
      ? { stroke: colour, width: 2, points: { show: true, size: 3, width: 0, fill: colour } }
      : { fill: colour, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [breadth, 56 * breadth], radius: 0.1 }) };
  const axis = { stroke: quiet, font: AXIS_FONT, ticks: { show: false } };
  const plot = new uPlot(
    {
      width: element.clientWidth,
      height: element.clientHeight,
      padding: [8, 12, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false }, points: { show: false } },
      scales: {
        x: { range: [chart.times[0] - step / 2, chart.times[chart.times.length - 1] + step / 2] },
        y: { range: (_, __, most) => [0, share && most > 75 ? 100 : most * 1.05 || 1] },
      },
      axes: [
        {
          ...axis,
          size: 24,
          grid: { show: false },
          splits: (u) => ticks(chart, u.width),
          values: (_, times) => times.map((time) => (chart.hourly && hour(time) !== "00:00" ? hour(time) : day(time))),
        },
        {
          ...axis,
          size: 44,
          space: 36,
          grid: { stroke: line, width: 1 },
          ...(chart.unit === "count" || chart.unit === "tokens" ? { incrs: WHOLE_STEPS } : {}),
          values: (_, values) => values.map(numberFormat(chart.unit, true)),
        },
      ],
      series: [{}, series(pale, 0.8), series(accent, 0.52)],
    },
    [chart.times, chart.previous, chart.values],
    element,
  );
  addPointer(plot, chart);
  plots.set(element, plot);
  resizer.observe(element);
}

function drawCharts() {
  for (const [element, plot] of plots) {
    if (element.isConnected) continue;
    resizer.unobserve(element);
    plots.delete(element);
    plot.destroy();
  }
  for (const element of document.querySelectorAll("[data-chart]")) {
    if (element instanceof HTMLElement && !plots.has(element)) drawChart(element);
  }
}

const redrawCharts = () => plots.forEach((plot) => plot.redraw());

drawCharts();
document.addEventListener("htmx:after:settle", drawCharts);
document.fonts.ready.then(redrawCharts);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redrawCharts);
