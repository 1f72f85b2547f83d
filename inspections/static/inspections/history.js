// Draws one GPU's figures over its inspections. They are spaced evenly, since several can fall on one day.
(() => {
  const card = document.getElementById("history-plots");
  if (!card) return;
  const HEIGHT = 160;
  const points = JSON.parse(document.getElementById("points").textContent);
  const themed = (name) => () => getComputedStyle(card).getPropertyValue(name);
  const day = (at, year) =>
    points[at] ? new Date(`${points[at].date}T12:00`).toLocaleDateString(undefined, { day: "numeric", month: "short", year }) : "";
  const axis = { stroke: themed("--quiet"), grid: { stroke: themed("--line"), width: 1 }, ticks: { show: false } };
  const WHOLE = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].flatMap((power) => [1, 2, 5].map((step) => step * 10 ** power));

  for (const box of card.querySelectorAll("[data-key]")) {
    const values = points.map((point) => point.values[box.dataset.key] ?? null);
    const decimals = Number(box.dataset.decimals);
    const line = {
      label: box.dataset.label,
      stroke: themed("--link"),
      width: 2,
      points: { show: true, size: 9, fill: themed("--link") },
      // With no pointer on the plot, the legend shows the latest inspection.
      value: (plot, value, series, at) => values.at(at ?? -1)?.toLocaleString(undefined, { maximumFractionDigits: decimals }) ?? "n/a",
    };
    const date = { label: card.dataset.date, value: (plot, value, series, at) => day(at ?? points.length - 1, "numeric") };
    const options = {
      width: box.clientWidth,
      height: HEIGHT,
      cursor: { drag: { x: false } },
      scales: {
        x: { time: false, range: [-0.4, points.length - 0.6] },
        y: { range: (plot, least, most) => [0, Math.max(most ?? 1, 1) * 1.15] },
      },
      axes: [
        { ...axis, size: 30, space: 60, incrs: WHOLE, values: (plot, ticks) => ticks.map((at) => day(at)) },
        { ...axis, size: 62, ...(decimals ? {} : { incrs: WHOLE }) },
      ],
      series: [date, line],
    };
    const data = [points.map((_, at) => at), values];
    const plot = new uPlot(options, data, box);
    new ResizeObserver(() => plot.setSize({ width: box.clientWidth, height: HEIGHT })).observe(card);
  }
})();
