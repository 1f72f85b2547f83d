// Draws the figures of a burn or a run over time, one line per GPU. Samples are fetched by number, so none is lost.
(() => {
  const card = document.getElementById("charts");
  if (!card) return;
  const COLOURS = ["#2f7de1", "#e8710a", "#1e9e5a", "#d6409f", "#8e6be8", "#c79a00", "#0aa5b5", "#e5484d"];
  const HEIGHT = 200;
  const samples = [];
  const plots = new Map();
  let busy = false;
  let wanted = false;

  const themed = (name) => () => getComputedStyle(card).getPropertyValue(name);
  // With no pointer on the chart, the legend shows the latest value.
  const latest = (plot, value, series, index) => {
    const shown = index === null ? plot.data[series].findLast((item) => item !== null) : value;
    return shown == null ? "–" : Math.round(shown).toLocaleString();
  };

  function create(box, data) {
    const axis = { stroke: themed("--quiet"), grid: { stroke: themed("--line"), width: 1 }, ticks: { show: false } };
    const lines = data.slice(1).map((_, gpu) => ({
      label: `GPU ${gpu}`,
      stroke: COLOURS[gpu % COLOURS.length],
      dash: gpu < COLOURS.length ? [] : [6, 4],
      width: 1.5,
      points: { show: false },
      value: latest,
    }));
    // From zero, so that ordinary jitter does not look like a weak GPU.
    const y = { range: (_, least, most) => [0, Math.max(most ?? 1, 1) * 1.1] };
    const series = [{ label: card.dataset.seconds, value: latest }, ...lines];
    const options = { width: box.clientWidth, height: HEIGHT, scales: { x: { time: false }, y }, series };
    return new uPlot({ ...options, axes: [{ ...axis, size: 30 }, { ...axis, size: 62 }] }, data, box);
  }

  function draw() {
    card.querySelector("#no-samples").hidden = true;
    card.querySelector("#plots").hidden = false;
    for (const box of card.querySelectorAll("[data-chart]")) {
      const rows = samples.map((sample) => sample[box.dataset.chart]);
      const gpus = Math.max(...rows.map((row) => row.length));
      const lines = Array.from({ length: gpus }, (_, gpu) => rows.map((row) => row[gpu] ?? null));
      const data = [samples.map((sample) => sample.seconds), ...lines];
      if (plots.get(box)?.series.length === data.length) {
        plots.get(box).setData(data);
      } else {
        plots.get(box)?.destroy();
        plots.set(box, create(box, data));
      }
    }
  }

  async function catchUp() {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted) {
      wanted = false;
      const fresh = await fetch(`${card.dataset.samples}?after=${samples.at(-1)?.number ?? 0}`)
        .then((response) => response.json())
        .then((body) => body.samples, () => []); // the next nudge or the timer asks again
      samples.push(...fresh);
      if (fresh.length) draw();
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
    busy = false;
  }

  new ResizeObserver(() => plots.forEach((plot, box) => plot.setSize({ width: box.clientWidth, height: HEIGHT }))).observe(card);
  document.addEventListener("live:changed", catchUp);
  catchUp();
})();
