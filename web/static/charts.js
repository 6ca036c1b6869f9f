// Draws every element that has a data-chart attribute.
"use strict";

/** @typedef {{label: string, unit: string, zone: string, times: number[], values: (number | null)[]}} Chart */

const CHART_HEIGHT = 170;
const shortNumber = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/**
 * Returns a colour of the stylesheet, read at each redraw so that it follows the theme.
 * @param {string} name
 */
function themeColour(name) {
  return () => getComputedStyle(document.documentElement).getPropertyValue(name);
}

/** @param {HTMLElement} element */
function drawChart(element) {
  /** @type {Chart} */
  const chart = JSON.parse(element.dataset.chart ?? "");
  /** @param {number | null} value */
  const format = (value) => (value === null ? "–" : shortNumber.format(value) + chart.unit);
  const step = chart.times.length > 1 ? chart.times[1] - chart.times[0] : 3600;
  const hourly = step <= 3600;
  const when = new Intl.DateTimeFormat("en-GB", {
    timeZone: chart.zone,
    ...(hourly ? { hour: "2-digit", minute: "2-digit" } : { month: "short", day: "numeric" }),
  });
  const axis = { stroke: themeColour("--quiet"), ticks: { show: false } };
  const size = () => ({ width: element.clientWidth, height: CHART_HEIGHT });
  const plot = new uPlot(
    {
      ...size(),
      cursor: { y: false, drag: { x: false } },
      scales: {
        x: { range: (_, first, last) => [first - step / 2, last + step / 2] },
        y: { range: (_, __, most) => [0, most ? most * 1.05 : 1] },
      },
      axes: [
        {
          ...axis,
          size: 28,
          grid: { show: false },
          splits: (u) => chart.times.filter((_, i) => i % Math.ceil((chart.times.length * 90) / u.width) === 0),
          values: (_, times) => times.map((time) => when.format(time * 1000)),
        },
        { ...axis, grid: { stroke: themeColour("--line"), width: 1 }, values: (_, values) => values.map(format) },
      ],
      series: [
        { label: hourly ? "Hour" : "Day", value: (_, time) => (time === null ? "–" : when.format(time * 1000)) },
        {
          label: chart.label,
          fill: themeColour("--accent"),
          width: 0,
          points: { show: false },
          paths: uPlot.paths.bars?.({ size: [0.7, 40] }),
          value: (_, value) => format(value),
        },
      ],
    },
    [chart.times, chart.values],
    element,
  );
  new ResizeObserver(() => plot.setSize(size())).observe(element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot.redraw());
}

for (const element of document.querySelectorAll("[data-chart]")) {
  if (element instanceof HTMLElement) drawChart(element);
}
