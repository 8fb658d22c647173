// Every page works without this. It adds the theme switch, the narrow menu, copying and shortcuts.
(() => {
  "use strict";
  const root = document.documentElement;
  root.classList.add("scripted");

  // Storage throws where a browser's policy forbids it; the choice then lasts for one page.
  const remember = (use) => { try { return use(localStorage); } catch { return null; } };
  const chosen = remember((store) => store.getItem("headwater-theme"));
  if (chosen) root.dataset.theme = chosen;

  const switchTheme = () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    remember((store) => store.setItem("headwater-theme", root.dataset.theme));
  };

  const copy = async (button) => {
    const text = button.previousElementSibling;
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Press Ctrl+C";
    }
  };

  const closePopups = (except) => {
    for (const popup of document.querySelectorAll(".popup[open]")) {
      if (popup !== except) popup.open = false;
    }
  };

  document.addEventListener("click", ({ target }) => {
    closePopups(target.closest(".popup"));
    const button = target.closest("button");
    if (button?.matches("[data-theme-switch]")) switchTheme();
    if (button?.matches("[data-menu]")) button.ariaExpanded = String(button.ariaExpanded !== "true");
    if (button?.matches("[data-copy]")) copy(button);
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") closePopups();
    if (event.key === "/" && !event.target.matches("input, textarea, select") && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      document.querySelector(".finder input")?.focus();
    }
  });
})();
