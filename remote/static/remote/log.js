// Adds to a job's log whatever came after the last event that the page has: straight from the socket when it is the
// next by number, and otherwise by asking for it.
(() => {
  const log = document.getElementById("log");
  if (!log) return;
  const MOST_CHARACTERS = 400000;
  let after = Number(log.dataset.after);
  let characters = log.textContent.length;
  let busy = false;
  let wanted = false;
  log.scrollTop = log.scrollHeight;

  function add(events) {
    const fresh = events.filter((event) => event.number > after); // the socket and a fetch can bring the same
    if (!fresh.length) return;
    after = fresh.at(-1).number;
    const text = fresh.map((event) => event.data.text).join("");
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    log.append(text);
    characters += text.length;
    if (characters > MOST_CHARACTERS) {
      characters = MOST_CHARACTERS / 2;
      log.textContent = log.textContent.slice(-characters);
      document.getElementById("log-cut").hidden = false;
    }
    if (following) log.scrollTop = log.scrollHeight;
  }

  async function catchUp() {
    wanted = true;
    if (busy) return;
    busy = true;
    try {
      while (wanted) {
        wanted = false;
        const response = await fetch(`${log.dataset.events}?kind=log&after=${after}`);
        if (!response.ok) break;
        const { results, next } = await response.json();
        add(results);
        wanted ||= Boolean(next);
      }
    } catch {
      // Offline: the reconnect asks again.
    } finally {
      busy = false;
    }
  }

  document.addEventListener("live:changed", catchUp);
  document.addEventListener("live:log", ({ detail }) => {
    const fresh = detail.filter((event) => event.number > after);
    if (fresh.every((event, index) => event.number === after + 1 + index)) add(fresh);
    else catchUp();
  });
})();
