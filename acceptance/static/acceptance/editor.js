// Line numbers beside the manifest, with the faulty lines marked, and errors that jump to their line.
(() => {
  const source = document.getElementById("source");
  const gutter = document.getElementById("gutter");
  const errors = [...document.querySelectorAll("[data-line]")];
  const faulty = new Set(errors.map((error) => Number(error.dataset.line)));

  function number() {
    const count = Math.min(source.value.split("\n").length, 20000);
    while (gutter.children.length > count) gutter.lastChild.remove();
    while (gutter.children.length < count) {
      const line = gutter.appendChild(document.createElement("div"));
      line.textContent = gutter.children.length;
      line.classList.toggle("faulty", faulty.has(gutter.children.length));
    }
    gutter.scrollTop = source.scrollTop;
  }

  function goTo(line) {
    const lines = source.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    source.focus({ preventScroll: true });
    source.setSelectionRange(start, start + (lines[line - 1] ?? "").length);
    source.scrollTop = (line - 6) * parseFloat(getComputedStyle(source).lineHeight);
  }

  source.addEventListener("input", number);
  source.addEventListener("scroll", () => (gutter.scrollTop = source.scrollTop));
  for (const error of errors) error.addEventListener("click", () => goTo(Number(error.dataset.line)));
  number();
  if (errors.length) goTo(Number(errors[0].dataset.line));
})();
