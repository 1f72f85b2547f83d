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
  menu.querySelector("form").addEventListener("submit", () => {
    for (const key of Object.keys(localStorage)) if (key.startsWith("unsaved ")) localStorage.removeItem(key);
  });
}
