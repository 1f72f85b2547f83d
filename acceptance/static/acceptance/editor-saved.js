// What the editor kept in the browser (editor-unsaved.js) is not needed once it has become this version.
{
  const saved = JSON.parse(document.getElementById("saved-source").textContent).trim();
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith("unsaved "))) {
    const { source, packages } = JSON.parse(localStorage.getItem(key));
    if (source.trim() === saved && !packages.trim()) localStorage.removeItem(key);
  }
}
