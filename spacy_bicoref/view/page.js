// Choosing a character and stepping through their places; a mention's score, and the line to its referent.
(() => {
  if (window.bicorefListens) return; // a notebook may hold many pages
  window.bicorefListens = true;
  const STEPS = { n: 1, p: -1, Escape: 0 };
  const choices = new WeakMap(); // by article: the places that are lit, and which of them is the current one
  let shown = [];

  function choose(article, entity) {
    for (const place of choices.get(article)?.places ?? []) place.classList.remove("bicoref-lit", "bicoref-current");
    const places = entity === null ? [] : [...article.querySelectorAll(`[data-entity="${entity}"]`)];
    for (const place of places) place.classList.add("bicoref-lit");
    for (const radio of article.querySelectorAll('[name="entity"]')) radio.checked = radio.value === entity;
    article.classList.toggle("bicoref-chosen", entity !== null);
    article.querySelector("output").value = `${places.length} in the text`;
    choices.set(article, { places, current: -1 });
  }

  function moveTo(article, index) {
    const choice = choices.get(article);
    choice.places[choice.current]?.classList.remove("bicoref-current");
    choice.current = (index + choice.places.length) % choice.places.length;
    choice.places[choice.current].classList.add("bicoref-current");
    article.querySelector("output").value = `${choice.current + 1} of ${choice.places.length}`;
    return choice.places[choice.current];
  }

  // The first step goes on from where the reader is. Asking the section first spares laying out those out of sight.
  function firstAhead(places) {
    const isAhead = (element) => element.getBoundingClientRect().bottom > 0;
    return Math.max(places.findIndex((place) => isAhead(place.closest("section")) && isAhead(place)), 0);
  }

  function step(article, by) {
    if (!by) {
      if (document.activeElement.matches("[data-step]")) article.focus({ preventScroll: true });
      explain(null);
      return choose(article, null);
    }
    const { places = [], current } = choices.get(article) ?? {};
    if (!places.length) return;
    const place = moveTo(article, current < 0 ? firstAhead(places) - (by < 0) : current + by);
    const { top, bottom } = place.getBoundingClientRect();
    if (top < 140 || bottom > innerHeight - 60) {
      (place.getClientRects().length ? place : place.parentElement).scrollIntoView({ block: "center" });
    }
    explain(null);
  }

  function explain(place) {
    for (const element of shown) element.closest(".bicoref-text") ? element.classList.remove("bicoref-target") : element.remove();
    shown = [];
    const box = place?.getClientRects()[0];
    if (!box) return;
    const article = place.closest(".bicoref");
    const origin = article.getBoundingClientRect();
    const tip = Object.assign(document.createElement("div"), { className: "bicoref-tip", textContent: place.dataset.tip });
    const ties = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    ties.classList.add("bicoref-ties");
    article.append(tip, ties);
    tip.style.top = `${box.bottom - origin.top + 1}px`;
    tip.style.left = `${Math.max(Math.min(box.left - origin.left - 14, origin.width - tip.offsetWidth), 0)}px`;
    const referents = (place.dataset.to?.split(" ") ?? []).map((at) => article.querySelector(`[data-at="${at}"]`));
    shown = [tip, ties, ...referents.filter(Boolean)];
    for (const referent of shown.slice(2)) {
      referent.classList.add("bicoref-target");
      const end = referent.getClientRects()[0];
      if (end && Math.abs(end.top - box.top) < innerHeight) ties.append(tie(origin, box, end, place));
    }
  }

  function tie(origin, from, to, pronoun) {
    const [[x1, y1], [x2, y2]] = [from, to].map((box) => [box.left + box.width / 2 - origin.left, box.top - origin.top - 2]);
    const top = Math.min(y1, y2) - 22;
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("d", `M${x1} ${y1} C${x1} ${top} ${x2} ${top} ${x2} ${y2} m-4 -6 l4 6 l4 -6`);
    path.style.stroke = getComputedStyle(pronoun).getPropertyValue("--ink");
    return path;
  }

  function pick(article, place) {
    choose(article, place.dataset.entity);
    moveTo(article, choices.get(article).places.indexOf(place));
  }

  function listen(type, handle, capture = false) {
    const inArticle = (event) => {
      const article = event.target.closest?.(".bicoref");
      if (article) handle(article, event.target, event);
    };
    document.addEventListener(type, inArticle, capture);
  }

  for (const type of ["mouseover", "focusin"]) {
    document.addEventListener(type, (event) => explain(event.target.closest?.(".bicoref [data-tip]")));
  }
  listen("change", (article, input) => input.name === "entity" && choose(article, input.value));
  listen("click", (article, target) => {
    const place = target.closest("[data-entity]");
    if (target.dataset.step) step(article, Number(target.dataset.step));
    else if (place && getSelection().isCollapsed) pick(article, place);
  });
  // Taken on the way down, before a notebook's own shortcuts see the key.
  listen("keydown", (article, target, event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter" && target.dataset.entity) pick(article, target);
    else if (event.key === "Enter" && target.matches("input")) step(article, event.shiftKey ? -1 : 1);
    else if (event.key in STEPS && article.matches(".bicoref-chosen")) step(article, STEPS[event.key]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }, true);
})();
