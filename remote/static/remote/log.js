// Adds to a job's log whatever came after the last event that the page has: straight from the socket when it is the
// next by number, and otherwise by asking for it.
(() => {
  const log = document.getElementById("log");
  if (!log) return;
  const MOST_CHARACTERS = 400000;
  const headings = JSON.parse(log.dataset.headings);
  let after = Number(log.dataset.after);
  let characters = log.textContent.length;
  let busy = false;
  let wanted = false;
  log.scrollTop = log.scrollHeight;

  // Each step's output has an element of its own, so nothing that a host prints can pass for a heading.
  function partFor(step) {
    if (log.lastChild?.dataset.step === step) return log.lastChild;
    const part = log.appendChild(document.createElement("span"));
    part.dataset.step = step;
    if (headings[step]) part.dataset.heading = headings[step];
    return part;
  }

  function keepLast(most) {
    for (const part of [...log.children]) {
      const text = part.textContent;
      const extra = Math.min(characters - most, text.length);
      if (extra === text.length) part.remove();
      else if (extra) part.textContent = text.slice(extra);
      characters -= extra;
    }
  }

  function add(events) {
    const fresh = events.filter((event) => event.number > after); // the socket and a fetch can bring the same
    if (!fresh.length) return;
    after = fresh.at(-1).number;
    const following = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    for (const { step, data } of fresh) {
      partFor(step).append(data.text);
      characters += data.text.length;
    }
    if (characters > MOST_CHARACTERS) {
      keepLast(MOST_CHARACTERS / 2);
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
