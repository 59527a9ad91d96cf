const [WIDTH, HEIGHT, ROOM] = [1120, 700, 632]; // of a slide, and the height inside its margins
const slides = [...document.querySelectorAll(".slide")];
const steps = [...document.querySelectorAll(".step")];
let place = 0; // in steps
let notesWindow = null;

const current = () => steps[place].closest(".slide");

function go(wanted) {
  place = Math.max(0, Math.min(wanted, steps.length - 1));
  slides.forEach((slide) => slide.classList.toggle("current", slide === current()));
  steps.forEach((step, index) => step.classList.toggle("waiting", index > place));
  history.replaceState(null, "", `#${slides.indexOf(current()) + 1}`);
  showNotes();
}

function goToAddress() {
  const slide = slides[Number(location.hash.slice(1)) - 1] ?? slides[0];
  go(steps.indexOf(slide.querySelector(".step")));
}

function showNotes() {
  if (!notesWindow || notesWindow.closed) return;
  const notes = current().querySelector(".notes").innerHTML || "<p>This slide has no notes.</p>";
  const glyphs = document.getElementById("MJX-SVG-global-cache")?.outerHTML ?? "";
  const style = document.getElementById("MJX-SVG-styles")?.outerHTML ?? "";
  const heading = `<h3>Slide ${current().querySelector("footer").textContent}</h3>`;
  notesWindow.document.body.style.font = "20px/1.4 system-ui, sans-serif";
  notesWindow.document.body.innerHTML = heading + notes + style + `<div hidden>${glyphs}</div>`;
}

function openNotes() {
  notesWindow = open("", "notes", "width=640,height=480");
  if (notesWindow) notesWindow.onkeydown = onKey;
  showNotes();
}

// A slide that is too full, or in which a solution was unfolded, shrinks until it fits.
const fitter = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    target.style.scale = Math.min(1, ROOM / target.offsetHeight, target.offsetWidth / target.scrollWidth);
  }
});

// One that is half empty spreads out.
async function spread() {
  await MathJax.startup.promise;
  for (const content of document.querySelectorAll(".content")) {
    content.classList.toggle("sparse", content.offsetHeight < 0.6 * ROOM);
  }
}

function fitWindow() {
  document.body.style.setProperty("--scale", Math.min(innerWidth / WIDTH, innerHeight / HEIGHT));
}

const next = () => go(place + 1);
const back = () => go(place - 1);
const ACTIONS = {
  ArrowRight: next, ArrowDown: next, PageDown: next, " ": next,
  ArrowLeft: back, ArrowUp: back, PageUp: back,
  Home: () => go(0),
  End: () => go(steps.length),
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
  n: openNotes,
  p: () => print(),
};

function onKey(event) {
  const action = ACTIONS[event.key] ?? ACTIONS[event.key.toLowerCase()];
  const isForControl = event.target.matches("input:focus-visible") && event.key.startsWith("Arrow")
    || event.target.matches("input[type=text]") && !event.key.startsWith("Page")
    || event.target.matches(":is(summary, button):focus-visible") && event.key === " ";
  if (action && !isForControl && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    action();
  }
}

addEventListener("keydown", onKey);
addEventListener("load", spread);
addEventListener("resize", fitWindow);
addEventListener("hashchange", goToAddress);
// A control that was clicked gives the keys back to the deck.
addEventListener("click", (event) => {
  if (event.detail && !event.target.matches("input[type=text]")) document.activeElement.blur();
});
addEventListener("submit", () => document.activeElement.blur()); // Enter ends a typed guess
for (const button of document.querySelectorAll("nav button")) {
  button.addEventListener("click", ACTIONS[button.dataset.key]);
}
document.querySelectorAll(".content").forEach((content) => fitter.observe(content));
document.title = document.querySelector("h1")?.textContent ?? document.title;
fitWindow();
goToAddress();
