// The browser's half of Screen: show each frame and its sentence. It follows pace.js and input.js.

const PATIENCE = 2000; // milliseconds after which a kernel that has not answered counts as asleep
const PARTS = `
  <div class="svm-screen" hidden>
    <div class="svm-stage">
      <canvas class="svm-picture" role="img"></canvas>
      <svg class="svm-cursor" aria-hidden="true">
        <g class="svm-held"></g>
        <path class="svm-crosshair" d="M-16 0h10M6 0h10M0-16v10M0 6v10"/>
      </svg>
      <div class="svm-asleep" role="status" hidden></div>
    </div>
    <div class="svm-sentence" aria-live="polite"></div>
    <div class="svm-keys"></div>
  </div>
  <style></style>`;

async function render({ model, el }) {
  const find = (name) => model.widget_manager.get_model(name.replace("IPY_MODEL_", ""));
  const screen = await find(model.get("screen"));
  const controls = await Promise.all(model.get("controls").map(find));
  el.innerHTML = PARTS;
  const part = (name) => el.querySelector(`.svm-${name}`);
  const canvas = part("picture");
  // The style of `el` itself belongs to ipywidgets, which may clear it at any time.
  part("screen").style.width = `${screen.get("width")}px`;
  part("asleep").textContent = model.get("how_to_wake");
  const kernel = watchedKernel(screen, part("asleep"));
  const removal = new AbortController();

  // The old frame stays up until the new one is decoded, so nothing flickers. A frame that has
  // been overtaken by a newer one is never shown.
  let [received, shown, held] = [0, 0, ""];
  async function show() {
    const frame = screen.get("frame");
    if (!frame.jpeg) return; // the first is still on its way
    const number = ++received;
    const picture = await decoded(frame.jpeg);
    if (number > shown) {
      if (shown === 0) replaceStandIn();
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

  function replaceStandIn() {
    const standIn = `.svm-still[data-screen="${screen.model_id}"]`;
    el.querySelector("style").textContent = `${standIn} { display: none }`;
    part("screen").hidden = false;
  }

  function noticeUse({ type, target }) {
    if (!el.parentElement?.contains(target)) return; // the parent holds the controls too
    kernel.knock();
    if (type === "pointerdown" && target.closest(".svm-picture, .slider-container")) {
      holdTabIconStill();
    }
  }

  const listeners = {
    "change:frame": show,
    "change:frame msg:custom comm_live_update": kernel.hear,
  };
  if (screen.get("listens")) {
    const reporter = pacedReporter(screen);
    listeners["change:answered"] = reporter.hearAnswer;
    const cursor = cursorOn(canvas, part("cursor"), screen, reporter.report);
    followPointer(canvas, cursor, screen);
    followKeys(canvas, cursor, screen);
    part("keys").textContent = model.get("how_to_use_keys");
    canvas.setAttribute("aria-description", model.get("how_to_use_keys"));
  }
  screen.on(listeners);
  for (const control of controls) paceControl(screen, control, removal.signal);
  for (const use of ["pointerdown", "keydown", "click", "change"]) {
    window.addEventListener(use, noticeUse, { capture: true, signal: removal.signal });
  }
  show();
  kernel.hear();
  followPixelRatio(screen, removal.signal);
  return () => {
    screen.off(listeners);
    removal.abort();
  };
}

// Making a Blob holds up the page until another process answers. ImageDecoder needs none, but some
// browsers lack it, and the rest offer it only on localhost and over HTTPS.
async function decoded(data, type = "image/jpeg") {
  if (!window.ImageDecoder) return createImageBitmap(new Blob([data], { type }));
  const decoder = new ImageDecoder({ data, type });
  const { image } = await decoder.decode();
  const picture = await createImageBitmap(image);
  image.close();
  decoder.close();
  return picture;
}

// A front end tells a widget of a restart at best, and not of a kernel or a server that has gone.
// So each use of the widget knocks, and the note shows for as long as the kernel does not answer.
function watchedKernel(screen, note) {
  let timer = null;
  function settle(isAwake) {
    clearTimeout(timer);
    timer = null;
    note.hidden = isAwake;
  }
  return {
    hear: () => settle(screen.comm_live),
    knock() {
      if (timer !== null) return;
      timer = setTimeout(() => settle(false), PATIENCE);
      try {
        screen.send({ kind: "knock" });
      } catch {
        settle(false); // JupyterLab refuses to send to a kernel that was shut down
      }
    },
  };
}

// The ratio changes when the student zooms, or moves the window to another screen.
function followPixelRatio(screen, signal) {
  const ratio = window.devicePixelRatio;
  const query = matchMedia(`(resolution: ${ratio}dppx)`);
  query.addEventListener("change", () => followPixelRatio(screen, signal), { once: true, signal });
  screen.set("pixel_ratio", ratio);
  screen.save_changes();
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
