// The server acts once anyway, but a browser shows only the second answer, and a secret is only in the first.
(() => {
  const sentAt = new WeakMap();
  document.addEventListener("submit", (event) => {
    if (event.target.method !== "post") return;
    if (Date.now() - (sentAt.get(event.target) ?? 0) < 2000) event.preventDefault();
    else sentAt.set(event.target, Date.now());
  });
})();
