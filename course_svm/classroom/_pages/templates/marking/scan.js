// The pages of handwritten work, one below the other. A place among them is a number: 2.5 is the
// middle of the third page. The browser remembers each student's places, and how their pages lie.
const ZOOMS = [1, 1.5, 2.25];

const scan = {
  zoom: 0, // it stays from one student to the next
  student: null, question: null, opened: null, // `opened` is the place remembered when it was opened
  before: null, // the same for the student who was marked last, with where their answer turned out to be
  pages: () => [...$("#scan").children],
  isInUse() { return this.isOnPaper && this.pages().length > 0; },
  known: {}, // by student, for a browser that keeps nothing
  memory() { return storage.get(`scan/${this.student}`) ?? this.known[this.student] ?? { places: {}, last: null, turns: [] }; },

  load: (addresses) => Promise.all(addresses.map((src, number) => new Promise((resolve) => {
    const done = ({ target }) => resolve(target);
    element("img", { alt: say("Page {number}", { number: number + 1 }), onload: done, onerror: done, src });
  }))),

  show(pictures, question, student, isOnPaper) {
    const isSame = question === this.question && student === this.student;
    Object.assign(this, { question, student, isOnPaper });
    $("#scan").replaceChildren(...pictures.map((picture) => element("div", {}, picture)));
    $("#desk").classList.toggle("scanned", pictures.length > 0);
    this.draw();
    const { places, last } = this.memory(), { before } = this;
    if (!isSame) this.opened = last;
    // Printed sheets are all laid out alike, unless this one's pages have already run differently.
    const isAlike = setup.is_printed && before?.question === question && before.count === pictures.length
      && Math.abs((before.opened ?? -1) - (last ?? -1)) < 0.5;
    this.goTo(this.isInUse() ? places[question] ?? (isAlike ? before.place : last) : null);
  },

  draw() {
    const { turns } = this.memory();
    $("#scan").style.width = `${100 * ZOOMS[this.zoom]}%`;
    this.pages().forEach((page, number) => {
      const picture = page.firstChild, quarters = turns[number] ?? 0;
      const shape = (picture.naturalWidth || 1) / (picture.naturalHeight || 1);
      page.style.aspectRatio = quarters % 2 ? 1 / shape : shape;
      Object.assign(picture.style, { width: `${100 * (quarters % 2 ? shape : 1)}%`, rotate: `${90 * quarters}deg` });
    });
  },

  // How far the top of a page is below the top of what can be seen.
  below: (page) => page.getBoundingClientRect().top - $("#work > header").getBoundingClientRect().bottom,

  place() {
    const pages = this.pages(), number = pages.findLastIndex((page) => this.below(page) <= 2);
    return number < 0 ? null : number + Math.min(Math.max(-this.below(pages[number]) / pages[number].offsetHeight, 0), 0.99);
  },

  // The page that fills the middle of the view.
  number() { return Math.max(this.pages().findLastIndex((page) => this.below(page) < Math.min($("#work").clientHeight, page.offsetHeight) / 2), 0); },

  goTo(place) {
    const page = place === null ? null : this.pages()[Math.floor(place)];
    $("#work").scrollTop = page ? $("#work").scrollTop + this.below(page) + (place % 1) * page.offsetHeight : 0;
    this.tell();
  },

  tell() { $("#page-number").textContent = say("{number} of {all}", { number: this.number() + 1, all: this.pages().length }); },

  turn(by) {
    const place = this.place() ?? (this.isOnPaper ? 0 : -1);
    const wanted = by > 0 ? Math.floor(place) + 1 : Math.ceil(place - 0.02) - 1;
    this.goTo(wanted < 0 ? null : Math.min(wanted, this.pages().length - 1));
  },

  magnify() {
    const place = this.place();
    this.zoom = (this.zoom + 1) % ZOOMS.length;
    this.draw();
    this.goTo(place);
    $("#work").scrollLeft = 0;
  },

  rotate(isAll) {
    const memory = this.memory(), number = this.number(), quarters = ((memory.turns[number] ?? 0) + 1) % 4;
    memory.turns = this.pages().map((_, other) => (isAll || other === number ? quarters : memory.turns[other] ?? 0));
    this.keep(memory);
    this.draw();
    this.goTo(number);
  },

  // Called when a mark is saved, since that is when the answer is in view.
  remember() {
    if (!this.pages().length || (this.place() === null && !this.isOnPaper)) return;
    const memory = this.memory(), place = this.place() ?? 0;
    this.keep({ ...memory, places: { ...memory.places, [this.question]: place }, last: place });
    this.before = { question: this.question, opened: this.opened, place, count: this.pages().length };
  },

  keep(memory) {
    this.known[this.student] = memory;
    storage.set(`scan/${this.student}`, memory);
  },
};
