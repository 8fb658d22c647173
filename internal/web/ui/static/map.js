// Pans and zooms the lineage, lights the chain through a card, and fetches its panel.
document.addEventListener("DOMContentLoaded", () => {
  "use strict";
  const svg = document.querySelector(".board");
  if (!svg) return;
  const world = svg.querySelector(".world");
  const panel = document.querySelector(".panel");
  const cards = [...svg.querySelectorAll("[data-card]")];
  const edges = [...svg.querySelectorAll("[data-from]")];
  const size = { width: svg.width.baseVal.value, height: svg.height.baseVal.value };
  const view = { x: 0, y: 0, scale: 1 };

  const beyond = document.querySelector(".beyond");
  const show = () => {
    world.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.scale})`);
    const frame = svg.getBoundingClientRect();
    const outside = cards.map((card) => card.getBoundingClientRect())
      .filter((box) => box.right < frame.left + 40 || box.left > frame.right - 40 || box.bottom < frame.top + 20 || box.top > frame.bottom - 20).length;
    beyond.hidden = outside === 0;
    beyond.textContent = `${outside} more out of view`;
  };
  const pan = (dx, dy) => { view.x += dx; view.y += dy; show(); };
  const zoom = (factor, x = svg.clientWidth / 2, y = svg.clientHeight / 2) => {
    const scale = Math.min(2.5, Math.max(0.05, view.scale * factor));
    view.x = x - (x - view.x) * scale / view.scale;
    view.y = y - (y - view.y) * scale / view.scale;
    view.scale = scale;
    show();
  };
  const fit = (least = 0) => {
    view.scale = Math.max(least, Math.min(1, svg.clientWidth / size.width, svg.clientHeight / size.height));
    view.x = (svg.clientWidth - size.width * view.scale) / 2;
    view.y = (svg.clientHeight - size.height * view.scale) / 2;
    show();
  };
  const reveal = (card) => {
    const box = card.getBoundingClientRect(), frame = svg.getBoundingClientRect(), room = 24;
    const shift = (before, after) => Math.max(0, before + room) - Math.max(0, after + room);
    pan(shift(frame.left - box.left, box.right - frame.right), shift(frame.top - box.top, box.bottom - frame.bottom));
  };

  const light = (card) => {
    for (const part of [...cards, ...edges]) part.classList.remove("chain", "chosen");
    svg.classList.toggle("tracing", Boolean(card));
    if (!card) return;
    card.classList.add("chosen");
    for (const [near, far] of [["from", "to"], ["to", "from"]]) {
      const reached = new Set([card.dataset.card]);
      for (const at of reached) {
        cards[at].classList.add("chain");
        for (const edge of edges.filter((e) => e.dataset[near] === at)) {
          edge.classList.add("chain");
          reached.add(edge.dataset[far]);
        }
      }
    }
  };

  let loading = new AbortController();
  const choose = async (card, address) => {
    loading.abort();
    loading = new AbortController();
    light(card);
    history.replaceState(null, "", address);
    if (!card) return panel.replaceChildren();
    const part = new URL(address, location.href);
    part.searchParams.set("part", "panel");
    try {
      const reply = await fetch(part, { signal: loading.signal });
      if (!reply.ok) return location.reload();
      panel.innerHTML = await reply.text();
      reveal(card);
    } catch (error) {
      if (error.name !== "AbortError") panel.textContent = "The server did not answer. Try again.";
    }
  };

  let dragged = 0;
  svg.addEventListener("pointerdown", (down) => {
    if (down.button !== 0 || !down.isPrimary) return;
    dragged = 0;
    let last = down;
    const drag = new AbortController();
    addEventListener("pointermove", (now) => {
      if (!now.isPrimary) return;
      dragged += Math.hypot(now.clientX - last.clientX, now.clientY - last.clientY);
      pan(now.clientX - last.clientX, now.clientY - last.clientY);
      last = now;
    }, { signal: drag.signal });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), { signal: drag.signal });
  });
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const frame = svg.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 400), event.clientX - frame.left, event.clientY - frame.top);
  }, { passive: false });
  svg.addEventListener("focusin", ({ target }) => target.matches("[data-card]:focus-visible") && reveal(target));

  const map = document.querySelector(".map");
  map.addEventListener("click", (event) => {
    const link = event.target.closest("[data-card], [data-close]");
    const step = event.target.dataset.zoom;
    if (step) return step === "fit" ? fit() : zoom(Number(step));
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const card = link.matches("[data-card]") ? link : null;
    if (!card || event.detail === 0 || dragged < 5) choose(card, link.getAttribute("href"));
  });
  map.addEventListener("keydown", (event) => {
    const moves = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };
    if (event.key === "Escape") panel.querySelector("[data-close]")?.click();
    if (!svg.contains(event.target) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (moves[event.key]) { event.preventDefault(); pan(...moves[event.key]); }
    if (event.key === "+" || event.key === "=") zoom(1.25);
    if (event.key === "-") zoom(0.8);
  });

  // Below this scale names cannot be read, so a large picture opens on its subject instead.
  fit(0.7);
  const chosen = svg.querySelector(".chosen");
  light(chosen);
  const start = chosen ?? svg.querySelector(".focus");
  if (start) reveal(start);
});
