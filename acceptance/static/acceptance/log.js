// Adds to a job's log whatever came after the last event that the page has.
(() => {
  const log = document.getElementById("log");
  if (!log) return;
  const MOST_CHARACTERS = 400000;
  let after = Number(log.dataset.after);
  let busy = false;
  let wanted = false;
  log.scrollTop = log.scrollHeight;

  function add(text) {
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    log.append(text);
    if (log.textContent.length > MOST_CHARACTERS) {
      log.textContent = log.textContent.slice(-MOST_CHARACTERS / 2);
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
        if (results.length) {
          after = results.at(-1).number;
          add(results.map((event) => event.data.text).join(""));
        }
        wanted ||= Boolean(next);
      }
    } catch {
      // Offline: the reconnect asks again.
    } finally {
      busy = false;
    }
  }

  document.addEventListener("live:changed", catchUp);
})();
