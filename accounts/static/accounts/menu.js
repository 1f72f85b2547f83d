// The account menu is a <details>; close it the way that menus close.
{
  const menu = document.querySelector(".account-menu");
  document.addEventListener("click", (event) => menu.contains(event.target) || (menu.open = false));
  menu.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  // Signing out leaves no unsaved manifest behind for the browser's next user.
  const signOut = menu.querySelector("form");
  document.addEventListener("submit", (event) => {
    if (event.target.getAttribute("action") !== signOut.getAttribute("action")) return;
    const unsaved = Object.keys(localStorage).filter((key) => key.startsWith("unsaved "));
    if (!unsaved.length || confirm(signOut.dataset.unsaved)) return unsaved.forEach((key) => localStorage.removeItem(key));
    event.preventDefault();
    event.stopPropagation(); // or the next press would count as a double click
  }, true);
}
