document.getElementById("choose-all").addEventListener("click", () => {
  const boxes = [...document.querySelectorAll("input[name=units]")];
  const wanted = boxes.some((box) => !box.checked);
  for (const box of boxes) box.checked = wanted;
});
