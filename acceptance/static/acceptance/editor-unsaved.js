// Keeps unsaved text in the browser. Each tab and starting point has an entry of its own, so none overwrites another.
// A tab gets its own entry back at once, and is offered the others. Signing out removes them all (accounts/menu.js).

// `boxes` has read() and write({source, packages}). Gives the function to call after each change, which says if it is kept.
export function keepUnsaved(form, boxes, isSaved) {
  const prefix = `unsaved ${form.dataset.owner} `;
  const unique = () => Math.random().toString(36).slice(2);
  const same = (one, other) => one.source === other.source && one.packages === other.packages;
  const stored = (key) => JSON.parse(localStorage.getItem(key));
  const store = (key, text) => localStorage.setItem(key, JSON.stringify({ ...text, at: Date.now() }));
  const posted = "posted" in form.dataset;
  const fresh = posted ? {} : { source: form.elements.source.defaultValue, packages: "" };
  const restored = document.getElementById("restored");
  let own;

  function keep() {
    try {
      if (same(boxes.read(), fresh)) localStorage.removeItem(own);
      else store(own, boxes.read());
      return true;
    } catch {
      return same(boxes.read(), fresh); // storage is full, or turned off
    }
  }

  function replaceWith(text) {
    if (!same(boxes.read(), fresh)) setAside(boxes.read());
    boxes.write(text);
    restored.hidden = true;
  }

  function setAside(text) {
    const key = prefix + unique();
    store(key, text);
    offer(key);
  }

  function offer(key) {
    const text = stored(key);
    if (!text) return;
    const notice = document.getElementById("offer").content.firstElementChild.cloneNode(true);
    notice.querySelector("time").textContent = new Date(text.at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    notice.addEventListener("click", ({ target }) => {
      if (!target.name) return;
      if (target.name === "take") replaceWith(stored(key) ?? text);
      localStorage.removeItem(key);
      notice.remove();
      boxes.focus();
    });
    document.getElementById("unsaved").append(notice);
  }

  async function offerOthers() {
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix) && key !== own)) {
      const text = stored(key);
      if (!text || same(text, boxes.read())) continue;
      if (!text.packages.trim() && (await isSaved(text.source))) localStorage.removeItem(key);
      else offer(key);
    }
  }

  try {
    sessionStorage.editorTab ??= unique();
    own = `${prefix}${sessionStorage.editorTab} ${form.dataset.number} ${location.search}`;
    const earlier = stored(own);
    if (posted) {
      // A reload would send the old text again, in place of what has been typed since.
      history.replaceState(null, "", location.href);
      if (earlier && document.getElementById("displaced")) store(prefix + unique(), earlier);
      keep();
    } else if (earlier && !same(earlier, fresh)) {
      boxes.write(earlier);
      restored.hidden = false;
      restored.querySelector("button").addEventListener("click", () => (replaceWith(fresh), boxes.focus()));
    }
    offerOthers();
  } catch {
    // Without storage, the page asks before it is left.
  }
  return keep;
}
