// Turn each <span class="tex"> into MathML, which needs no font file. Browsers implement only the
// core of MathML, so what KaTeX writes beyond it is put into core terms. A formula for which that
// cannot be done stays as it was typed.
const typeset = (() => {
  const DELIMITED = /^(?:(\$\$|\\\\?\[)|\$|\\\\?\()(.*?)(?:\$\$?|\\\\?[\])])$/s;
  const ENCLOSURES = ["box", "top", "bottom", "updiagonalstrike", "downdiagonalstrike", "horizontalstrike"];
  const BARS = { "∥": "‖", "∣": "|" }; // KaTeX writes a norm with the sign for "is parallel to"
  const LONG = 20; // characters of a formula, as it is shown
  const BREAKS = [/^[,;⇒⇔⟹⟺]$/, /^[=<>≤≥≠≈]$/, /^[+−]$/]; // after these signs, the best first
  // Where Unicode's A and a are, and the letters that it had earlier and keeps elsewhere.
  const ALPHABETS = {
    "double-struck": [0x1d538, 0x1d552, "CℂHℍNℕPℙQℚRℝZℤ0𝟘1𝟙"],
    script: [0x1d49c, 0x1d4b6, "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ"],
    fraktur: [0x1d504, 0x1d51e, "CℭHℌIℑRℜZℨ"],
  };

  function restyle(letter, [capitals, smalls, elsewhere]) {
    const pairs = [...elsewhere];
    if (pairs.includes(letter)) return pairs[pairs.indexOf(letter) + 1];
    if (/[0-9]/.test(letter)) return letter;
    const [first, start] = letter < "a" ? ["A", capitals] : ["a", smalls];
    return String.fromCodePoint(start + letter.charCodeAt(0) - first.charCodeAt(0));
  }

  function toCore(math) {
    for (const token of math.querySelectorAll("[mathvariant]")) {
      const alphabet = ALPHABETS[token.getAttribute("mathvariant")];
      if (alphabet) token.textContent = token.textContent.replace(/[A-Za-z0-9]/g, (one) => restyle(one, alphabet));
    }
    for (const enclosure of math.querySelectorAll("menclose")) {
      const row = document.createElementNS(math.namespaceURI, "mrow");
      row.classList.add(...enclosure.getAttribute("notation").split(" "));
      if (![...row.classList].every((one) => ENCLOSURES.includes(one))) throw new Error("no such enclosure");
      row.append(...enclosure.childNodes);
      enclosure.replaceWith(row);
    }
    for (const table of math.querySelectorAll("mtable")) {
      const words = (name) => table.getAttribute(name)?.split(" ") ?? [];
      const aligns = words("columnalign");
      const cells = (row) => row.querySelectorAll(":scope > :not(.mtr-glue)");
      [...table.children].forEach((row, down) => cells(row).forEach((cell, across) => {
        cell.classList.add(aligns[across] ?? aligns.at(-1) ?? "center");
        cell.classList.toggle("rule-after", /solid|dashed/.test(words("columnlines")[across]));
        cell.classList.toggle("rule-below", /solid|dashed/.test(words("rowlines")[down]));
      }));
    }
    for (const sign of math.querySelectorAll("mo")) {
      if (sign.textContent === "\u2061") { // the invisible sign after the name of a function
        sign.setAttribute("rspace", "0.17em");
        sign.previousElementSibling?.classList.add("function"); // y log s, not ylogs
      } else if (sign.textContent in BARS && sign.matches("[fence], [stretchy]")) {
        sign.textContent = BARS[sign.textContent];
        for (const side of ["lspace", "rspace"]) sign.setAttribute(side, "0");
      } else if (sign.textContent === "′") {
        sign.style.fontFeatureSettings = "'ssty'"; // or a prime is raised twice
      } else if (sign.textContent === "‾") {
        sign.previousElementSibling.classList.add(sign.parentNode.matches("mover") ? "top" : "bottom");
        sign.textContent = "";
      }
    }
    for (const bracket of math.querySelectorAll(":is(msup, msub, msubsup) > mo[minsize]:first-child")) {
      const [row, blank] = ["mrow", "mi"].map((name) => document.createElementNS(math.namespaceURI, name));
      bracket.replaceWith(row); // under an exponent, as in \Big)^2, it would not get its size
      row.append(blank, bracket);
    }
    return math;
  }

  function render(tex, displayMode) {
    const holder = document.createElement("span");
    katex.render(tex, holder, {
      displayMode, output: "mathml", strict: false, maxSize: 20,
      macros: { "\\mbox": "\\text", "\\label": "\\@firstoftwo{}" },
      trust() { throw new Error("links and pictures are not typeset"); },
    });
    return holder.querySelector("math");
  }

  function formula(typed) {
    const [, opensBlock, inside] = typed.match(DELIMITED) ?? [typed, true, typed];
    const isBlock = Boolean(opensBlock) || /\\tag|\\begin\{(align|gather|equation)\*?\}/.test(inside);
    const math = render(inside, isBlock);
    const hasLines = math.querySelector("[linebreak=newline]");
    return toCore(hasLines ? render(`\\begin{gathered}${inside}\\end{gathered}`, isBlock) : math);
  }

  // Browsers never break a formula. So a long one is cut into pieces, which can go on to a new line.
  function pieces(math, parts, [signs, ...worse] = BREAKS) {
    const isLong = parts.map((part) => part.textContent).join("").length >= LONG / 2;
    if (!(signs && isLong)) {
      const piece = math.cloneNode();
      piece.append(...parts);
      return piece;
    }
    const runs = [[]];
    let depth = 0, wasSign = true;
    for (const part of parts) {
      const sign = part.matches("mo") ? part.textContent : "";
      depth += /^[([{⟨]$/.test(sign) - /^[)\]}⟩]$/.test(sign);
      (part.matches("mspace") && !runs.at(-1).length && runs.at(-2) || runs.at(-1)).push(part);
      if (signs.test(sign) && !wasSign && depth <= 0 && part !== parts.at(-1)) {
        part.setAttribute("form", "infix");
        runs.push([]);
      }
      wasSign = BREAKS.some((one) => one.test(sign));
    }
    const group = Object.assign(document.createElement("span"), { className: "pieces" });
    group.append(...runs.map((run) => pieces(math, run, worse)));
    return group;
  }

  // A browser would begin a line with the full stop that follows a formula.
  function takeInPunctuation(span) {
    const [sign] = span.nextSibling?.nodeValue?.match(/^(?:[,.;:?]|[，。、；：？！）]+)/) ?? [];
    if (!sign) return;
    const last = [...span.querySelectorAll("math")].at(-1);
    last.append(Object.assign(document.createElementNS(last.namespaceURI, "mtext"), { textContent: sign }));
    span.nextSibling.deleteData(0, sign.length);
  }

  return (root) => {
    for (const span of root.querySelectorAll(".tex:not(.typeset, pre *)")) {
      try {
        const math = formula(span.textContent);
        const row = math.querySelector("semantics > mrow");
        span.replaceChildren(row?.textContent.length >= LONG ? pieces(math, [...row.children]) : math);
        span.classList.add("typeset");
        span.classList.toggle("block", math.getAttribute("display") === "block");
        if (!span.matches(".block")) takeInPunctuation(span);
      } catch {
        span.title = say("This formula cannot be typeset, and is shown as it was typed.");
      }
    }
  };
})();
typeset(document);
