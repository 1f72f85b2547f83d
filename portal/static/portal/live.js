// Keeps <div id="…" data-live="/ws/…/"> up to date. When the socket says that there is more, the page is
// fetched again and merged in. Elements marked data-live-keep (a log, a chart) are left to their own script,
// which listens for "live:changed" on the document. New log events come with their text, as "live:log".
(() => {
  const region = document.querySelector("[data-live]");
  if (!region) return;
  const lost = document.getElementById("live-lost");
  const address = location.href;
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  let busy = false;
  let wanted = false;

  const callbacks = {
    beforeNodeMorphed: (node) => !node.matches?.("[data-live-keep], input, textarea, select"),
    beforeAttributeUpdated: (name, node, change) => !(name === "open" && change === "remove"),
  };

  async function merge() {
    const response = await fetch(address, { headers: { "X-Live-Refresh": "1" } });
    if (response.redirected || [403, 404].includes(response.status)) return location.reload();
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById(region.id);
    if (fresh) Idiomorph.morph(region, fresh, { callbacks });
  }

  async function refresh() {
    document.dispatchEvent(new Event("live:changed"));
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted) {
      wanted = false;
      await merge().catch(() => {}); // the reconnect or the timer tries again
      await pause(300);
    }
    busy = false;
  }

  function connect(delay) {
    const socket = new WebSocket(new URL(region.dataset.live, address).href.replace(/^http/, "ws"));
    socket.onopen = () => {
      delay = 250;
      lost.hidden = true;
      refresh();
    };
    socket.onmessage = ({ data }) => {
      const { type, events } = JSON.parse(data);
      if (type === "log") document.dispatchEvent(new CustomEvent("live:log", { detail: events }));
      else refresh();
    };
    socket.onclose = (event) => {
      if (event.code === 4403) return location.reload();
      if (delay > 250) lost.hidden = false;
      setTimeout(connect, delay, Math.min(delay * 2, 5000));
    };
  }

  connect(250);
  setInterval(() => document.hidden || refresh(), 15000); // a message can be lost
})();
