// Where answers come from and where marks go: a server, or the packet that this page is.
// A change is written to the browser's storage first, and leaves it only when a server has it.
const setup = JSON.parse(document.getElementById("setup").textContent);
const PATIENCE = 20_000; // milliseconds to wait for the server

// One key for each thing, so that two tabs cannot overwrite each other's.
const storage = {
  works: true,
  attempt(action) {
    try { return action(); } catch { this.works = false; }
  },
  get(name) { return this.attempt(() => JSON.parse(localStorage.getItem(`${setup.storage}/${name}`))); },
  set(name, value) { this.attempt(() => localStorage.setItem(`${setup.storage}/${name}`, JSON.stringify(value))); },
  remove(name) { this.attempt(() => localStorage.removeItem(`${setup.storage}/${name}`)); },
  all(folder) {
    const keys = this.attempt(() => Object.keys(localStorage)) ?? [];
    const ours = keys.filter((key) => key.startsWith(`${setup.storage}/${folder}/`));
    return ours.map((key) => JSON.parse(localStorage.getItem(key)));
  },
};

const outbox = {
  changes: [],
  load() {
    const byId = new Map([...this.changes, ...storage.all("change")].map((one) => [one.id, one]));
    this.changes = [...byId.values()].sort((one, other) => one.order - other.order);
  },
  add(who, content) {
    const id = crypto.getRandomValues(new BigUint64Array(2)).join("");
    const order = Math.max(Date.now(), (this.changes.at(-1)?.order ?? 0) + 1);
    const change = { id, order, who, at: new Date().toISOString(), ...content };
    this.changes.push(change);
    storage.set(`change/${id}`, change);
    return change;
  },
  remove(sent) {
    for (const change of sent) storage.remove(`change/${change.id}`);
    this.changes = this.changes.filter((change) => !sent.includes(change));
  },
  batch() {
    const items = this.changes.filter((one) => one.item);
    return { assignment: setup.assignment, items, marks: this.changes.filter((one) => one.mark) };
  },
  download(who) {
    this.load();
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([JSON.stringify(this.batch())], { type: "application/json" }));
    link.download = `${setup.assignment}_marks_${who}${setup.packet?.part ?? ""}.json`;
    link.click();
  },
};

async function ask(path, content) {
  const response = await fetch(path, {
    method: "POST", body: JSON.stringify(content), signal: AbortSignal.timeout(PATIENCE),
    headers: { Authorization: new URLSearchParams(location.search).get("token") },
  }).catch(() => { throw new Error(say("`course-svm mark` does not answer. Is it still running?")); });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const server = {
  question: (question) => ask("/question", { question }),
  counts: () => ask("/counts", {}),
  work: (question, student) => ask("/work", { question, student }),
  notebook: (student) => ask("/notebook", { student }),
  sync: (question, since, on_show) => ask("/sync", { question, since, on_show, batch: outbox.batch() }),
};

// A packet holds each piece of HTML once, however many students share it.
const unpack = (numbers) => numbers.map((number) => setup.packet.pieces[number]);
const packet = {
  question: async (question) => structuredClone(setup.packet.questions[question]),
  counts: async () => Object.fromEntries(Object.entries(setup.packet.questions).map(
    ([key, sheet]) => [key, tally(overlay(structuredClone(sheet), outbox.changes))])),
  notebook: async (student) => unpack(setup.packet.notebooks[student]),
  async work(question, student) {
    const { asked, answer, model, pages, ...rest } = setup.packet.works[question][student];
    return { asked: unpack(asked), answer: unpack(answer), model: unpack(model), pages: unpack(pages), ...rest };
  },
};

const source = setup.packet ? packet : server;
