// Lights up the entity under the pointer, and draws a line from a pronoun to each of its referents.
(() => {
  if (window.bicorefListens) return; // a notebook may hold many pages
  window.bicorefListens = true;
  const svg = (name) => document.createElementNS("http://www.w3.org/2000/svg", name);
  let lit = [];
  let ties = null;

  function clear() {
    for (const element of lit) element.classList.remove("bicoref-lit", "bicoref-target");
    ties?.remove();
    lit = [];
  }

  function tie(article, pronoun, referent) {
    const origin = article.getBoundingClientRect();
    const [[x1, y1], [x2, y2]] = [pronoun, referent].map((element) => {
      const box = element.getClientRects()[0];
      return [box.left + box.width / 2 - origin.left, box.top - origin.top - 2];
    });
    const top = Math.min(y1, y2) - 22;
    const path = svg("path");
    path.setAttribute("d", `M${x1} ${y1} C${x1} ${top} ${x2} ${top} ${x2} ${y2} m-4 -6 l4 6 l4 -6`);
    path.style.setProperty("--hue", referent.style.getPropertyValue("--hue"));
    return path;
  }

  function show(event) {
    clear();
    const mention = event.target.closest?.(".bicoref [data-entity]");
    if (!mention) return;
    const article = mention.closest(".bicoref");
    lit = [...article.querySelectorAll(`[data-entity="${mention.dataset.entity}"]`)];
    for (const element of lit) element.classList.add("bicoref-lit");
    ties = svg("svg");
    ties.classList.add("bicoref-ties");
    for (const at of mention.dataset.to?.split(" ") ?? []) {
      const referent = article.querySelector(`[data-at="${at}"]`);
      referent.classList.add("bicoref-target");
      lit.push(referent);
      ties.append(tie(article, mention, referent));
    }
    article.append(ties);
  }

  document.addEventListener("mouseover", show);
  document.addEventListener("focusin", show);
})();
