// Play the recorded frames of each widget.
addEventListener("DOMContentLoaded", () => {
  const FRAME_MILLISECONDS = 1500;
  const LEGIBLE = 0.75; // at this scale a legend's letters are still 10 pixels high
  const players = new Map();

  for (const figure of document.querySelectorAll(".svm-recording")) {
    const frames = JSON.parse(figure.dataset.frames);
    const find = (selector) => figure.querySelector(selector);
    const [slider, picture, playButton] = ["input", "img", "[name=play]"].map(find);
    const [width, height] = ["width", "height"].map((side) => picture.getAttribute(side));
    let timer = null;

    const stack = (selector, key) => {
      const texts = frames.map((frame) =>
        Object.assign(document.createElement("span"), { textContent: frame[key] }),
      );
      find(selector).replaceChildren(...texts);
      return texts;
    };
    const stacks = [stack("output", "caption"), stack("figcaption", "sentence")];

    const part = (box, address) =>
      `<svg viewBox="${box.join(" ")}" width="${LEGIBLE * box[2]}">` +
      `<image href="${address}" width="${width}" height="${height}"/></svg>`;

    const show = () => {
      const now = slider.valueAsNumber;
      const frame = frames[now];
      picture.src = frame.picture;
      if (figure.classList.contains("svm-narrow")) {
        find(".svm-parts").innerHTML = frame.parts.map((box) => part(box, frame.picture)).join("");
      }
      for (const texts of stacks) {
        texts.forEach((text, index) => text.classList.toggle("svm-waiting", index !== now));
      }
      find(".svm-count").textContent = `${now + 1} / ${frames.length}`;
      slider.setAttribute("aria-valuetext", frame.caption);
    };
    const stop = () => {
      clearInterval(timer);
      timer = null;
      playButton.textContent = playButton.dataset.play;
    };
    // Returns whether there was a frame to go to.
    const move = (by) => {
      const before = slider.value;
      slider.stepUp(by);
      show();
      return slider.value !== before;
    };
    const step = (by) => {
      stop();
      return move(by);
    };
    const play = () => {
      move(slider.value === slider.max ? -frames.length : 1);
      timer = setInterval(() => move(1) || stop(), FRAME_MILLISECONDS);
      playButton.textContent = playButton.dataset.stop;
    };
    const preload = () => frames.forEach((frame) => (new Image().src = frame.picture));

    figure.addEventListener("pointerenter", preload, { once: true });
    playButton.addEventListener("click", () => (timer ? stop() : play()));
    find("[name=back]").addEventListener("click", () => step(-1));
    find("[name=next]").addEventListener("click", () => step(1));
    slider.addEventListener("input", () => step(0));
    new ResizeObserver(([{ contentRect }]) => {
      figure.classList.toggle("svm-narrow", contentRect.width < LEGIBLE * width);
      show();
    }).observe(find(".svm-head"));
    players.set(figure, step);
    show();
  }

  // In a deck, the keys of a presenter's remote go through the frames before they leave them.
  const KEYS = { ArrowRight: 1, PageDown: 1, " ": 1, ArrowLeft: -1, PageUp: -1 };
  const onKey = (event) => {
    const by = KEYS[event.key];
    const isTaken = event.target.matches(":is(input, button, summary):focus-visible");
    if (!by || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    const newest = [...document.querySelectorAll(".slide.current .step:not(.waiting)")].at(-1);
    const figures = [...(newest?.querySelectorAll(".svm-recording") ?? [])];
    if ((by > 0 ? figures : figures.reverse()).some((figure) => players.get(figure)(by))) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  addEventListener("keydown", onKey, { capture: true });
});
