// Sphinx's search finds the page. This finds the place in it, by the same stems of words.
(() => {
  const PASSAGE = "h1, h2, h3, h4, h5, h6, p, li, tr, pre, summary, figcaption, details, div";

  // The most words win, then the words side by side, then a heading. Of equals, the first.
  function bestPassage(page, query) {
    const [stemmer, common] = [new Stemmer(), new Set(stopwords)];
    const stems = (text) => (text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [])
      .filter((word) => !common.has(word))
      .map((word) => stemmer.stemWord(word));
    const wanted = stems(query);
    const passages = new Map(); // each element's own text, without that of the passages inside it
    const texts = page.createTreeWalker(page.querySelector("article"), NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const parent = texts.currentNode.parentElement;
      if (parent.closest("script, style, .onlyprint")) continue;
      const passage = parent.closest(PASSAGE);
      passages.set(passage, `${passages.get(passage) ?? ""} ${texts.currentNode.data}`);
    }
    let [best, most] = [null, 0];
    for (const [passage, text] of passages) {
      const words = stems(text);
      const line = ` ${words.join(" ")} `;
      const whole = wanted.filter((stem) => words.includes(stem)).length;
      const inside = wanted.filter((stem) => line.includes(stem)).length; // Chinese has no spaces
      const bonus = 2 * line.includes(` ${wanted.join(" ")} `) + passage.matches("h1, h2, h3, h4");
      const score = inside && 8 * inside + 4 * whole + bonus;
      if (score > most) [best, most] = [passage, score];
    }
    return best;
  }

  function tellResultsTheQuery(results, query) {
    new MutationObserver(() => {
      for (const link of results.querySelectorAll("a")) link.search = new URLSearchParams({ find: query });
    }).observe(results, { childList: true, subtree: true });

    // Under a result, quote the passage that it leads to. From a file, a browser fetches no page.
    DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = location.protocol !== "file:";
    Search.makeSearchSummary = (html, _, anchor) => {
      const passage = anchor ? null : bestPassage(new DOMParser().parseFromString(html, "text/html"), query);
      passage?.querySelectorAll(".math, .headerlink").forEach((part) => part.replaceWith(part.matches("a") ? "" : "…"));
      const textContent = passage?.textContent.replace(/\$.*?\$/gs, "…") ?? "";
      return Object.assign(document.createElement("p"), { className: "context", textContent });
    };
  }

  function show(passage) {
    for (let part = passage; part; part = part.parentElement) {
      if (part.matches("details")) part.open = true;
    }
    passage.classList.add("found");
    const scroll = () => passage.scrollIntoView({ block: "center", behavior: "instant" });
    scroll();
    // Pictures and formulas move the text as they arrive.
    addEventListener("load", async () => {
      await MathJax.startup.promise;
      SphinxHighlight.highlightSearchWords();
      scroll();
    });
  }

  document.addEventListener("DOMContentLoaded", () => {
    const asked = new URLSearchParams(location.search);
    const results = document.getElementById("search-results");
    if (results) tellResultsTheQuery(results, asked.get("q") ?? "");
    if (asked.has("find")) {
      const heading = document.getElementById(decodeURIComponent(location.hash.slice(1)))?.querySelector("h1, h2, h3, h4, h5, h6");
      const passage = heading ?? bestPassage(document, asked.get("find"));
      history.replaceState(null, "", location.pathname + location.hash); // or a reload would jump
      if (passage) show(passage);
    }
  });
})();
