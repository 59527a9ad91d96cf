// The browser's half of Screen: show each frame with its sentence. It follows input.js.

const PARTS = `
  <div class="svm-stage">
    <canvas class="svm-picture" role="img"></canvas>
    <svg class="svm-cursor" aria-hidden="true">
      <g class="svm-held"></g>
      <path class="svm-crosshair" d="M-16 0h10M6 0h10M0-16v10M0 6v10"/>
    </svg>
  </div>
  <div class="svm-sentence" aria-live="polite"></div>
  <div class="svm-keys"></div>
  <div class="svm-asleep" hidden></div>
  <style></style>`;

async function render({ model, el }) {
  const screen = await model.widget_manager.get_model(model.get("screen").replace("IPY_MODEL_", ""));
  el.innerHTML = PARTS;
  el.style.cssText = `width: ${screen.get("width")}px; max-width: 100%`;
  const part = (name) => el.querySelector(`.svm-${name}`);
  const canvas = part("picture");

  // The old frame stays up until the new one is decoded, so nothing flickers. A frame that has
  // been overtaken by a newer one is never shown.
  let [received, shown, held] = [0, 0, ""];
  async function show() {
    const frame = screen.get("frame");
    if (!frame.jpeg) return; // the first is still on its way
    const number = ++received;
    const picture = await createImageBitmap(new Blob([frame.jpeg], { type: "image/jpeg" }));
    if (number > shown) {
      if (shown === 0) hideStandIn();
      shown = number;
      paint(frame, picture);
    }
    picture.close();
  }

  function paint(frame, picture) {
    if (canvas.width !== picture.width || canvas.height !== picture.height) {
      [canvas.width, canvas.height] = [picture.width, picture.height];
    }
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(picture);
    canvas.setAttribute("aria-label", frame.sentence);
    part("sentence").textContent = frame.sentence;
    // A held point is left out of the picture and drawn here, so there is always just one of it.
    if (frame.held !== held) part("held").innerHTML = held = frame.held;
  }

  function hideStandIn() {
    const standIn = `.svm-still[data-screen="${screen.model_id}"]`;
    el.querySelector("style").textContent = `${standIn} { display: none }`;
  }

  function noticeDrag({ target }) {
    const ours = el.parentElement?.contains(target);
    if (ours && target.closest(".svm-picture, .slider-container")) holdTabIconStill();
  }

  function showIfAsleep() {
    part("asleep").textContent = model.get("how_to_wake");
    part("asleep").hidden = screen.comm_live;
  }

  const listeners = { "change:frame": show, comm_live_update: showIfAsleep };
  if (screen.get("listens")) {
    const reporter = pacedReporter(screen);
    listeners["change:answered"] = reporter.hearAnswer;
    const cursor = cursorOn(canvas, part("cursor"), screen, reporter.report);
    followPointer(canvas, cursor);
    followKeys(canvas, cursor, screen);
    part("keys").textContent = KEYS;
  }
  screen.on(listeners);
  window.addEventListener("pointerdown", noticeDrag, true);
  show();
  showIfAsleep();
  screen.set("pixel_ratio", window.devicePixelRatio);
  screen.save_changes();
  return () => {
    screen.off(listeners);
    window.removeEventListener("pointerdown", noticeDrag, true);
  };
}

// JupyterLab swaps the tab's icon, and so fetches it again, whenever the kernel turns busy or idle.
// That is twice a frame, and costs the browser more than the frame does. It leaves alone icons
// that lack the class "favicon", so they go without it while a widget is being dragged.
function holdTabIconStill() {
  const icons = document.querySelectorAll("link.favicon");
  icons.forEach((icon) => icon.classList.remove("favicon"));
  const letGo = () => icons.forEach((icon) => icon.classList.add("favicon"));
  for (const end of ["pointerup", "pointercancel"]) {
    window.addEventListener(end, letGo, { once: true, capture: true });
  }
}

export default { render };
