// The marking page. Only HTML that the server has cleaned is ever set as HTML; all else is text.
const $ = (selector) => document.querySelector(selector);
const STEP = 0.5; // points, for + and -
const READ_AHEAD = 3; // answers
const SYNC_EVERY = 3000; // milliseconds
const STATES = {
  open: say("To mark"), marked: say("Marked"), flagged: say("Flagged"), conflict: say("Conflict"),
  blank: say("Blank"), tested: say("Scored by the test"),
};
const WAITING = { open: phrase("{count} to mark"), conflict: phrase("{count} in conflict"), flagged: phrase("{count} flagged") };
const REFUSALS = {
  changed: say("NOT SAVED: the work has changed since you saw it."),
  unknown: say("NOT SAVED: that answer is no longer there to mark."),
  ungraded: say("NOT SAVED: that work must be graded again first."),
  "no reason": say("NOT SAVED: a test's score needs a reason."),
};
// The history is stored in English, whatever the language of the course.
const EVENTS = {
  marked: phrase("{time}, {who} marked: {before} → {after}."),
  "gave a second mark": phrase("{time}, {who} gave a second mark: {before} → {after}."),
  "undid a mark": phrase("{time}, {who} undid a mark: {before} → {after}."),
  "changed the rubric": phrase("{time}, {who} changed the rubric: {before} → {after}."),
  "found that the work had changed": phrase("{time}, {who} found that the work had changed: {before} → {after}."),
};
const NO_MARKERS = [phrase("the master"), phrase("Formgrader or another program")];

let question, sheet; // the question, and its rubric and answers
let current, draft; // the answer on show and, once it has been seen, the mark being made for it
let counts = {}; // by question, how many answers are in each state
let filled = {}; // the rubric's words, with this student's own numbers
let narrowed = "all"; // which answers are gone through
let showsNames = false, isSyncing = false;
const works = new Map();
const undoable = []; // for each save, the changes that take it back

// ---- Marks

const signed = (points) => (points < 0 ? "−" : "+") + Math.abs(round(points));
const marker = () => $("#marker").value.trim() || setup.marker;
const label = (answer) => (showsNames ? answer.name : say("Student {code}", { code: answer.code }));
const draftKey = () => `drafts/${sheet.key}/${current.student}`;
const inState = (state) => sheet.answers.filter((answer) => stateOf(sheet, answer) === state);
const isUnsaved = () => Boolean(draft) && !isSame(draft.mark, standing(current));
const isOutdated = (mark) => mark.judged.length > 0 && score(sheet, mark) === null;
// Ticks that are on the desk are judged against the rubric beside them.
const onDesk = () => (draft.mark.judged.length && draft.mark.typed === null ? judging(sheet, draft.mark) : draft.mark);
// A test that was done on paper has no score of its own, and is marked like a written answer.
const isTested = () => sheet.is_test && current?.automatic !== null;
const offered = () => (isTested() ? [] : scaled(sheet));
const hint = (words) => { $("#hint").textContent = words; };

function passesFilter(answer) {
  const [kind, item] = narrowed.split(":");
  if (kind === "all") return stateOf(sheet, answer) !== "blank";
  if (kind === "typed") return standing(answer).typed !== null;
  return kind === "item" ? has(answer, item) : stateOf(sheet, answer) === kind;
}

// The answers after the current one, round to the one before it.
function onwards() {
  const place = sheet.answers.indexOf(current);
  return [...sheet.answers.slice(place + 1), ...sheet.answers.slice(0, Math.max(place, 0))];
}

function send(...contents) {
  const changes = contents.map((content) => outbox.add(marker(), { question: sheet.key, ...content }));
  overlay(sheet, changes);
  drawStatus();
  sync();
  return changes;
}

// Send what is waiting, and take in what other markers have done.
async function sync() {
  if (setup.packet || isSyncing || !sheet) return;
  isSyncing = true;
  const sent = [...outbox.changes], asked = sheet;
  let reply;
  try {
    reply = await server.sync(sheet.key, sheet.latest, current?.student ?? null);
  } catch (error) {
    return fail(error);
  } finally {
    isSyncing = false;
  }
  outbox.remove(sent);
  $("#failure").hidden = true;
  for (const change of sent) announce(change, reply.results[change.id]);
  if (asked === sheet) takeIn(reply);
  drawStatus();
  if (outbox.changes.length) sync();
}

function takeIn({ rubric, edits, total, latest, answers }) {
  const news = new Map(answers.map((answer) => [answer.student, answer]));
  const isNews = latest !== sheet.latest || edits.length !== sheet.edits.length
    || (news.has(current?.student) && news.get(current.student).revision !== current.revision);
  Object.assign(sheet, { rubric, edits, total, latest });
  for (const answer of sheet.answers) Object.assign(answer, news.get(answer.student));
  overlay(sheet, outbox.changes);
  if (!current) return isNews && finish();
  // A mark in the making keeps its base, so that saving it cannot replace a mark unseen.
  const isStale = draft && (draft.work !== current.work || (!draft.isTouched && draft.base !== current.revision));
  if (isStale || (!draft && !works.has(workKey(current)))) show(current);
  else if (isNews && draft) drawMark($("#hint").textContent);
}

function fail(error) {
  const waiting = outbox.changes.length;
  const unsaved = storage.works
    ? say_count("NOT SAVED: {count} change, kept in this browser, and tried again every few seconds.",
      "NOT SAVED: {count} changes, kept in this browser, and tried again every few seconds.", waiting)
    : say_count("NOT SAVED: {count} change, kept only while this tab is open, and tried again every few seconds.",
      "NOT SAVED: {count} changes, kept only while this tab is open, and tried again every few seconds.", waiting);
  $("#failure span").textContent = waiting ? `${unsaved} ${error.message}` : error.message;
  $("#failure button").hidden = !waiting;
  $("#failure").hidden = false;
  drawStatus();
}

function announce(change, result) {
  if (result !== "conflict" && !(result in REFUSALS)) return;
  const comment = change.mark?.comment ? "\n" + say("Your comment was: {comment}", change.mark) : "";
  const words = result === "conflict"
    ? say("Conflict: somebody else has marked that answer too. Neither mark counts until one is chosen.")
    : REFUSALS[result] + comment;
  const alarm = element("div", { className: "alarm" }, words,
    button(say("Show it"), leaving(() => { alarm.remove(); open(change.question, change.student); })),
    button(say("Dismiss"), () => alarm.remove()));
  $("#alarms").append(alarm);
}

// ---- Moving about

// Every way off an answer, and out of the page, asks first about a change that is not saved.
const leaving = (action) => (...given) => {
  if (!(isUnsaved() && draft.isTouched)) return action(...given);
  hint(say("This mark is not saved. Press Enter to save it, or x to drop it."));
  drawStatus(); // which puts the menus back
  $("#work").focus();
};

// Nothing can be marked until the next answer has been fetched and seen.
function closeDraft() {
  draft = null;
  $("#desk aside").inert = true;
}

// Go to that student or else to the first unmarked answer. With none, stay with the same student.
async function open(key, student, fetched) {
  const before = current?.student;
  closeDraft();
  try {
    sheet = fetched ?? overlay(await source.question(key), outbox.changes);
    question = setup.questions.find((one) => one.key === key);
  } catch (error) {
    fail(error);
    return sheet && show(current);
  }
  narrowed = "all";
  const find = (id) => sheet.answers.find((answer) => answer.student === id);
  await show(find(student) ?? inState("open")[0] ?? find(before) ?? (sheet.is_test ? sheet.answers[0] : null));
}

async function recount() {
  counts = await source.counts().catch(fail) ?? counts;
  drawStatus();
}

const workKey = (answer) => `${sheet.key}/${answer.student}/${answer.work}`;

function workOf(answer) {
  const key = workKey(answer);
  if (!works.has(key)) {
    works.set(key, source.work(sheet.key, answer.student));
    works.get(key).catch(() => works.delete(key));
    if (works.size > 10 * READ_AHEAD) works.delete(works.keys().next().value);
  }
  return works.get(key);
}

async function show(answer) {
  current = answer;
  closeDraft();
  drawStatus();
  if (!answer) {
    finish();
    return recount().then(() => current || finish()); // others may have flagged something meanwhile
  }
  $("#done").hidden = true;
  $("#desk").hidden = false;
  $("#who").textContent = label(answer);
  $("#answer").textContent = say("Fetching the answer…");
  $("#scan").replaceChildren();
  const key = workKey(answer), work = await workOf(answer).catch(fail), pictures = await scan.load(work?.pages ?? []);
  if (!work || !current || key !== workKey(current)) return;
  for (const part of ["asked", "answer", "model"]) fill($(`#${part}`), work[part]);
  scan.show(pictures, question.of, answer.student, work.is_on_paper);
  fit();
  filled = work.filled;
  const kept = storage.get(draftKey());
  if (kept && kept.work !== answer.work) storage.remove(draftKey());
  const about = { question: sheet.key, student: answer.student, work: answer.work };
  draft = kept?.work === answer.work ? kept : { ...about, mark: standing(answer), base: answer.revision };
  $("#desk aside").inert = false;
  if (answer.marks.length > 1) $("#rivals").parentNode.scrollTop = 0;
  $("#work").focus();
  drawMark();
  onwards().filter((one) => stateOf(sheet, one) === "open").slice(0, READ_AHEAD).forEach(workOf);
}

function finish() {
  const choices = Object.keys(WAITING).filter((state) => inState(state).length).map((state) =>
    button(say("{what}: {how_many}", { what: STATES[state], how_many: inState(state).length }), () => filter(state)));
  const others = setup.questions.filter((one) => one !== question);
  const next = others.find((one) => counts[one.key]?.open);
  if (next) choices.unshift(button(say("Go on to {title}", next), () => open(next.key)));
  else if (setup.packet) choices.unshift(button(say("Save the marks file, to send back"), actions.download));
  for (const { key, title } of others) {
    choices.push(...["conflict", "flagged"].filter((state) => counts[key]?.[state]).map((state) =>
      button(say("{what}: {how_many}", { what: title, how_many: say(WAITING[state], { count: counts[key][state] }) }),
        () => open(key).then(() => filter(state)))));
  }
  choices.push(button(say("Look through the answers"), () => filter("all")));
  $("#done h2").textContent = narrowed === "all"
    ? say("{title}: no answer is left to mark.", question) : say("{title}: no more of those.", question);
  if ($("#done").hidden || $("#done p").textContent !== choices.map((one) => one.textContent).join("")) {
    $("#done p").replaceChildren(...choices);
    $("#desk").hidden = true;
    $("#done").hidden = false;
    if (!document.activeElement.matches("nav *, dialog *")) choices[0].focus();
  }
}

function filter(value) {
  narrowed = value;
  document.activeElement.blur();
  show(sheet.answers.find(passesFilter));
}

function step(answers) {
  const found = answers.find(passesFilter);
  if (found) show(found);
}

function turn(by) {
  const next = setup.questions[setup.questions.indexOf(question) + by];
  if (next) open(next.key).then(recount);
}

// ---- Making a mark

function amend(parts) {
  draft = { ...draft, mark: { ...draft.mark, ...parts }, isTouched: true };
  if (isUnsaved()) storage.set(draftKey(), draft);
  else storage.remove(draftKey());
  drawMark();
}

const setTicks = (ticked) => amend(judging(sheet, { ...draft.mark, ticked, typed: null }));

function tick(item) {
  const { ticked } = draft.mark;
  if (item) setTicks(ticked.includes(item.id) ? ticked.filter((id) => id !== item.id) : [...ticked, item.id]);
}

// Points that the ticks or the test give anyway are not typed ones. Null empties the box.
function setPoints(points) {
  const mark = draft.mark.ticked.length ? judging(sheet, draft.mark) : { ...draft.mark, judged: [] };
  const anyway = isTested() ? round(current.automatic) : earned(sheet, mark);
  amend({ ...mark, typed: points === null || points === anyway ? null : points / (sheet.points || 1) });
}

function allOrNothing(isAll) {
  const earning = ids(offered().filter((item) => item.share > 0));
  if (earning.length) setTicks(isAll ? earning : []);
  else setPoints(isAll ? sheet.points : 0);
}

function objection(mark) {
  const isInRange = mark.typed >= 0 && mark.typed * (sheet.points || 1) <= sheet.points + 1e-9;
  if ($("#points").validity.badInput || !isInRange) return say("The points must be a number from 0 to {points}.", sheet);
  if (isTested() && mark.typed !== null && !mark.comment.trim()) return say("Give the student a reason: press c.");
  const needsPoints = ["open", "conflict"].includes(stateOf(sheet, current));
  if (needsPoints && score(sheet, mark) === null && !mark.flag && !mark.keeps) {
    return offered().length
      ? say("Tick an item, or press 0 for no marks, or → to skip.")
      : say("Press p and type the points, or press 0 for no marks, or → to skip.");
  }
}

// A test without typed points keeps its own score, and the reason for an override goes with it.
function forTest(mark, before) {
  const keeps = mark.typed === null;
  const isWithdrawn = keeps && before.typed !== null && mark.comment === before.comment;
  const isIdle = stateOf(sheet, current) === "tested" && isSame(mark, before);
  return isIdle ? mark : { ...mark, keeps, comment: isWithdrawn ? "" : mark.comment };
}

function save() {
  const { student, work, base } = draft, { marks, revision } = current, before = standing(current);
  const mark = isTested() ? forTest(draft.mark, before) : onDesk();
  const isWorkingThrough = stateOf(sheet, current) === "open" && narrowed === "all";
  if (objection(mark)) return hint(objection(mark));
  if (!isSame(mark, before) || marks.length > 1) {
    const [{ id }] = send({ student, work, base, mark });
    const restores = marks.map(({ id, who, at, mark }) => ({ id, who, at, mark }));
    undoable.push({ key: sheet.key, student, mark, changes: [{ student, work, base: id, mark: NO_MARK, restores, revision }] });
  }
  storage.remove(draftKey());
  scan.remember();
  const next = onwards().find(isWorkingThrough ? (one) => stateOf(sheet, one) === "open" : passesFilter);
  if (isWorkingThrough) goOn(student, next);
  else show(next);
}

// An answer on paper is read once, so all its parts are marked before the next student's.
async function goOn(student, next) {
  const parts = setup.questions.filter((one) => one.of === question.of && !one.is_test), here = parts.indexOf(question);
  if (!(parts.length > 1 && scan.isInUse())) return show(next);
  closeDraft();
  const left = current;
  for (const [who, some] of [[student, parts.slice(here + 1)], [next?.student, parts.slice(0, here)]]) {
    for (const { key } of who ? some : []) {
      const other = await source.question(key).then((one) => overlay(one, outbox.changes), () => null);
      if (left !== current || draft) return; // the marker has gone elsewhere meanwhile
      if (other?.answers.some((one) => one.student === who && stateOf(other, one) === "open")) return open(key, who, other);
    }
  }
  show(next);
}

// Take back the last save, of a mark or of the rubric. An undone mark is left there to be corrected.
async function undo() {
  if (!undoable.length) return hint(say("Nothing has been saved here to undo."));
  const { key, student, mark, changes } = undoable.at(-1);
  if (key !== sheet.key) await open(key, student);
  if (key !== sheet.key || changes !== undoable.at(-1)?.changes) return;
  undoable.pop();
  send(...changes);
  await show(sheet.answers.find((one) => one.student === student) ?? current);
  if (!draft) return;
  if (mark) draft.mark = mark;
  drawMark(mark ? say("Undone. Enter would save this mark again.") : say("The change to the rubric is undone."));
}

function flag() {
  amend({ flag: draft.mark.flag ? "" : say("Please look at this.") });
  if (draft.mark.flag) $("#flag").select();
}

function offerComments() {
  const uses = new Map(), wanted = $("#reuse input").value.toLowerCase();
  for (const { comment } of sheet.answers.map(standing)) {
    if (comment && comment.toLowerCase().includes(wanted)) uses.set(comment, (uses.get(comment) ?? 0) + 1);
  }
  const commonest = [...uses].sort((one, other) => other[1] - one[1]).slice(0, 30);
  $("#reuse div").replaceChildren(...commonest.map(([comment, times]) => button(
    element("span", {}, prose(comment), element("small", {}, ` ×${times}`)),
    () => {
      actions.close();
      amend({ comment: [draft.mark.comment, comment].filter(Boolean).join("\n\n") });
    })));
}

function editRubric() {
  if (sheet.is_test && (!sheet.edits.length || (current && isTested()))) return;
  const fresh = { id: `added-${crypto.getRandomValues(new Uint32Array(1))[0]}`, share: 0, text: "" };
  // From a packet, nobody can see whom a change to the shared items would score again.
  const shared = setup.packet ? scaled(setup.packet.questions[sheet.key]) : [];
  const rows = [...scaled(sheet), fresh].map((item) => {
    const disabled = ids(shared).includes(item.id), written = item.share * sheet.total;
    const shown = item === fresh ? "" : String(round(written));
    const points = element("input", { type: "number", step: "any", value: shown, disabled, ariaLabel: say("Points") });
    if (shared.some((one) => one.share > 0)) points.max = 0;
    const placeholder = item === fresh ? say("A new item") : say("Left empty, the item is removed");
    const text = element("input", { value: item.text, placeholder, maxLength: 1000, disabled, ariaLabel: say("Words") });
    const was = { item: item.id, points: written, text: item.text };
    const now = () => ({ item: item.id, points: points.value === shown ? written : Number(points.value), text: text.value.trim() });
    return { item, points, text, was, now, worth: element("strong", {}) };
  });
  const edited = () => rows.filter(({ was, now }) => was.text !== now().text || was.points !== now().points);

  function preview() {
    const changes = edited().map(({ now }) => ({ ...now(), id: "preview", question: sheet.key }));
    const after = overlay({ ...sheet, rubric: structuredClone(sheet.rubric) }, changes), items = scaled(after);
    for (const { item, points, text, worth } of rows) {
      const found = items.find((one) => one.id === item.id);
      worth.textContent = found ? signed(found.points) : "";
      points.required = Boolean(text.value);
      text.required = item === fresh && Boolean(points.value);
    }
    const sum = round(items.reduce((total, item) => total + Math.max(item.share, 0) * sheet.total, 0));
    rows.at(-1).points.setCustomValidity(sum || !items.length ? "" : say("At least one item must earn points."));
    $("#sum").className = sum === sheet.points ? "" : "pending";
    $("#sum").textContent = sum === sheet.points || !sum
      ? say("The items add up to {sum}, and the question is worth {points}.", { sum, points: sheet.points })
      : say("The items add up to {sum}, and the question is worth {points}, so each is multiplied by {points}/{sum}.", { sum, points: sheet.points });
    const marks = sheet.answers.map(standing).filter((mark) => score(sheet, mark) !== null);
    const moved = marks.filter((mark) => score(after, mark) !== score(sheet, mark));
    const again = moved.filter((mark) => score(after, mark) === null).length;
    const typed = marks.filter((mark) => mark.typed !== null).length;
    $("#effect").textContent = say("Scores that change: {changed}. Answers that must be marked again: {again}.", { changed: moved.length - again, again })
      + (typed ? " " + say("Typed points, which stay: {typed}.", { typed }) : "");
  }

  $("#rubric tbody").replaceChildren(...rows.map(({ item, points, text, worth }) => {
    const holders = item === fresh ? "" : String(sheet.answers.filter((answer) => has(answer, item.id)).length);
    return element("tr", {}, ...[points, text, worth, holders].map((one) => element("td", { className: "number" }, one)));
  }));
  $("#rubric ol").replaceChildren(...sheet.edits.map(({ who, at, rubric }) => {
    const items = scaled({ ...sheet, rubric }).map((item) => signed(item.points)).join(" ") || say("no items");
    return element("li", {}, say("{time}, {who}: {items}", { time: when(at), who: called(who), items }));
  }));
  $("#rubric form").oninput = preview;
  $("#rubric form").onsubmit = (event) => {
    event.preventDefault();
    if (edited().length) {
      undoable.push({ key: sheet.key, changes: edited().map(({ was }) => was) });
      send(...edited().map(({ now }) => now()));
    }
    actions.close();
    if (draft) drawMark();
    else if (!current) show(inState("open")[0]);
  };
  preview();
  $("#rubric").showModal();
  rows.at(-1).points.focus();
}

// ---- Drawing

const { lang } = document.documentElement; // in English, the browser knows best how to write a date
const when = (time) => new Date(time).toLocaleString(lang === "en" ? [] : lang, { dateStyle: "medium", timeStyle: "short" });
const called = (who) => (NO_MARKERS.includes(who) ? say(who) : who);
const withNote = (title, part) => (part ? say("{title} ({part})", { title, part }) : title);
const button = (content, onclick) => element("button", { onclick }, content);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fill(place, cleanedHtml) {
  place.innerHTML = cleanedHtml.join("");
  typeset(place);
}

// A formula that cannot be broken into lines is made smaller, as far as it can still be read.
function fit() {
  const formulas = [...$("#desk").querySelectorAll("article .typeset")];
  for (const formula of formulas) formula.style.fontSize = "";
  for (const formula of formulas) {
    for (let size = 95; size >= 60 && formula.scrollWidth > formula.clientWidth; size -= 5) formula.style.fontSize = `${size}%`;
  }
}

// As much of Markdown as a comment needs: formulas, code and emphasis.
function prose(text) {
  const special = /(`[^`]+`|\$\$[^]+?\$\$|(?<!\\)\$[^$]+\$|\\\([^]+?\\\)|\\\[[^]+?\\\]|\*\*[^*]+\*\*|\*[^*\s][^*]*\*)/;
  const made = element("span", { className: "prose" }, ...text.split(special).map((piece, place) => {
    if (place % 2 === 0) return piece;
    if (piece.startsWith("`")) return element("code", {}, piece.slice(1, -1));
    if (piece.startsWith("**")) return element("strong", {}, prose(piece.slice(2, -2)));
    if (piece.startsWith("*")) return element("em", {}, prose(piece.slice(1, -1)));
    return element("span", { className: "tex" }, piece);
  }));
  typeset(made);
  return made;
}

function setOptions(select, options, value) {
  const shown = [...select.options].map((option) => [option.value, option.text]);
  if (String(shown) !== String(options)) select.replaceChildren(...options.map(([key, text]) => new Option(text, key)));
  select.value = options.some(([key]) => key === value) ? value : options[0][0];
}

function drawStatus() {
  const waiting = outbox.changes.length;
  const filed = storage.get("filed") ?? 0, unfiled = outbox.changes.filter((change) => change.order > filed).length;
  const notInAFile = say_count("{count} change not yet in a file", "{count} changes not yet in a file", unfiled);
  if (isUnsaved()) $("#saved").textContent = say("Not saved");
  else if (setup.packet) $("#saved").textContent = unfiled ? notInAFile : "";
  else $("#saved").textContent = waiting ? say("{count} not saved yet", { count: waiting }) : say("All saved");
  if (setup.packet && !storage.works) {
    $("#failure span").textContent = say("This browser will not keep your marks. Save the marks file before you close the tab.");
    $("#failure").hidden = false;
  }
  if (!sheet) return;
  const here = (counts[sheet.key] = tally(sheet));
  const max = sheet.answers.length - (here.blank ?? 0), value = max - (here.open ?? 0);
  Object.assign($("#progress progress"), { max: max || 1, value });
  $("#progress span").textContent = say("{number} of {all}", { number: value, all: max });
  const inWords = (number, states) => states.filter(number).map((state) => say(WAITING[state], { count: number(state) })).join(say(", "));
  setOptions($("#question"), setup.questions.map(({ key, title, is_test }) => {
    const waits = inWords((state) => counts[key]?.[state], Object.keys(WAITING));
    return [key, withNote(is_test ? say("Test: {title}", { title }) : title, waits)];
  }), sheet.key);
  const everywhere = (state) => Object.values(counts).reduce((sum, one) => sum + (one[state] ?? 0), 0);
  $("#held").textContent = inWords(everywhere, ["conflict", "flagged"]);
  $("#held").hidden = !$("#held").textContent;
  setOptions($("#filter"), [
    ["all", say("All answers")],
    ...["open", "marked", "flagged", "conflict", "blank"].map((state) => [state, withNote(STATES[state], String(here[state] ?? 0))]),
    ["typed", say("With typed points")],
    ...scaled(sheet).map((item, place) => [`item:${item.id}`, say("With item {number}", { number: place + 1 })]),
  ], narrowed);
  narrowed = $("#filter").value;
}

function drawMark(words) {
  const mark = onDesk(), state = stateOf(sheet, current);
  $("#who").textContent = label(current);
  $("#state").className = state;
  $("#state").textContent = (state === "marked" ? say("Marked by {who}", { who: called(current.marks[0].who) }) : STATES[state])
    + (isUnsaved() ? " · " + say("not saved") : "");
  $("#edit").parentNode.hidden = isTested();
  drawStatus();
  drawItems();
  drawRivals();
  drawPoints();

  const hasScore = isTested();
  const byTicks = mark.typed !== null && mark.ticked.length ? earned(sheet, mark) : null;
  $("#out-of").textContent = `/ ${sheet.points}`;
  $("#basis").textContent = [
    hasScore && say("the test gave {points}", { points: round(current.automatic) }),
    mark.typed !== null && !isTested() && say("typed"),
    byTicks !== null && say("the ticks give {points}", { points: byTicks }),
    current.extra_credit && say("extra credit {points}", { points: signed(current.extra_credit) }),
  ].filter(Boolean).join(say(", "));

  $("#comment-label").textContent = isTested() ? say("REASON, FOR THE STUDENT") : say("COMMENT, FOR THE STUDENT");
  if ($("#comment").value !== mark.comment) $("#comment").value = mark.comment; // or an input method would be cut off
  $("#preview").hidden = !mark.comment;
  $("#preview").replaceChildren(prose(mark.comment));
  $("#flagged").hidden = !mark.flag;
  if (document.activeElement !== $("#flag")) $("#flag").value = mark.flag;
  $("#flag-label").textContent = mark.flag ? say("Clear flag") : say("Flag");
  if (words) hint(words);
  else if (isOutdated(standing(current))) hint(say("The rubric has gained or lost an item. Check the ticks, and press Enter."));
  else hint(hasScore && state === "open" && mark.typed === null ? say("Press Enter to keep the test's score, or p to give another.") : "");
  $("#history ol").replaceChildren(...current.history.map(drawEntry));
}

function drawPoints() {
  const points = score(sheet, onDesk()) ?? (isTested() ? round(current.automatic) : "");
  if (document.activeElement !== $("#points")) Object.assign($("#points"), { max: sheet.points, value: points });
}

function drawEntry({ at, who, event, marks, gave, old_score, old_comment }) {
  const inWords = (points) => (points === null ? say("no score") : round(points));
  const opinions = marks.map((one, place) => say("{who} gave {points}", { who: called(one.who), points: inWords(gave[place]) }));
  const both = (opinion, another) => say("{opinion} and {another}", { opinion, another });
  const points = inWords(gave[0] ?? null), alone = marks[0]?.mark.flag ? say("{points}, flagged", { points }) : points;
  const after = marks.length > 1 ? say("a conflict, in which {opinions}", { opinions: opinions.reduce(both) }) : alone;
  return element("li", {}, say(EVENTS[event], { time: when(at), who: called(who), before: inWords(old_score), after }),
    old_comment ? " " + say("The comment was: {comment}", { comment: old_comment }) : "");
}

function drawItems() {
  const focused = [...$("#items").querySelectorAll("input")].indexOf(document.activeElement);
  const { judged } = standing(current), isNew = (item) => judged.length && item.share > 0 && !judged.includes(item.id);
  $("#items").classList.toggle("overruled", draft.mark.typed !== null);
  $("#items").replaceChildren(...offered().map((item, place) => element("label", { className: isNew(item) ? "item new" : "item" },
    element("input", { type: "checkbox", checked: draft.mark.ticked.includes(item.id), onchange: () => tick(item) }),
    element("kbd", {}, place < 9 ? place + 1 : "·"),
    element("strong", { className: item.share < 0 ? "lost" : "full" }, signed(item.points)),
    element("span", {}, prose(filled[item.text] ?? item.text), element("small", {}, prose(filled[item.advice] ?? item.advice))))));
  $("#items").querySelectorAll("input")[focused]?.focus();
}

function drawRivals() {
  const isOvertaken = draft.base !== current.revision && !isSame(standing(current), NO_MARK);
  const rivals = current.marks.length > 1 || isOvertaken ? current.marks : [];
  $("#rivals").replaceChildren(...rivals.map(({ who, mark }) => {
    const items = scaled(sheet).flatMap((item, place) => (mark.ticked.includes(item.id) ? [place + 1] : []));
    const points = score(sheet, mark) ?? say("no score"), numbers = items.join(say(", "));
    const gave = say("{who} gave {points}", { who: called(who), points });
    const take = () => {
      draft.base = current.revision;
      amend(mark);
      $("#work").focus();
    };
    return element("div", { className: "box lost" },
      element("div", { className: "row" },
        element("strong", {}, withNote(gave, items.length && say("items {numbers}", { numbers }))),
        button(say("Take this"), take)),
      element("p", {}, prose([mark.comment, mark.flag].filter(Boolean).join("\n"))));
  }));
}

// ---- Keys and buttons

const whenSeen = (action) => () => draft && action();
const nudge = (by) => whenSeen(() => {
  const points = score(sheet, onDesk()) ?? current.automatic ?? 0;
  setPoints(round(Math.min(Math.max(points + by, 0), sheet.points)));
});
const onPages = (action) => () => draft && scan.pages().length && action();

function toggleHistory() {
  $("#history").open = !$("#history").open;
  $("#history").scrollIntoView({ block: "nearest" });
}

// The question stands above the pages, so closing it goes back to the place that was left.
function toggleQuestion() {
  const text = $("#work details");
  if (!text.open) scan.left = scan.place();
  text.open = !text.open;
  scan.goTo(text.open ? null : scan.left ?? null);
}

const actions = {
  save: whenSeen(save), flag: whenSeen(flag), undo: leaving(undo), rubric: editRubric,
  next: leaving(() => step(onwards())),
  previous: leaving(() => step(onwards().reverse())),
  held: leaving(async () => {
    const [state] = ["conflict", "flagged"].filter((one) => setup.questions.some(({ key }) => counts[key]?.[one]));
    await open(setup.questions.find(({ key }) => counts[key]?.[state]).key);
    filter(state);
  }),
  on: onPages(() => scan.turn(1)), back: onPages(() => scan.turn(-1)),
  zoom: onPages(() => scan.magnify()), rotate: onPages(() => scan.rotate(false)),
  help: () => $("#help").showModal(),
  close() {
    $("dialog[open]").close();
    $("#work").focus();
  },
  notebook: whenSeen(async () => {
    const cells = await source.notebook(current.student).catch(fail);
    if (!cells) return;
    fill($("#notebook div"), cells);
    $("#notebook").showModal();
    $("#notebook").querySelector(`[data-key="${CSS.escape(sheet.key)}"]`)?.scrollIntoView({ block: "center" });
  }),
  reuse: whenSeen(() => {
    $("#reuse input").value = "";
    offerComments();
    $("#reuse").showModal();
  }),
  download: leaving(() => {
    outbox.download(marker());
    storage.set("filed", outbox.changes.at(-1)?.order);
    drawStatus();
  }),
};

const keys = {
  Enter: actions.save, ArrowRight: actions.next, ArrowLeft: actions.previous, "?": actions.help,
  ".": actions.on, ",": actions.back, z: actions.zoom, o: actions.rotate, O: onPages(() => scan.rotate(true)),
  u: actions.undo, f: actions.flag, w: actions.notebook, r: actions.reuse, e: actions.rubric,
  a: whenSeen(() => allOrNothing(true)), 0: whenSeen(() => allOrNothing(false)),
  "+": nudge(STEP), "=": nudge(STEP), "-": nudge(-STEP), "[": leaving(() => turn(-1)), "]": leaving(() => turn(1)),
  c: () => $("#comment").focus(), p: () => $("#points").select(), "/": () => $("#find").select(),
  h: toggleHistory, q: toggleQuestion, s: () => setup.packet && actions.download(),
  x: whenSeen(() => {
    storage.remove(draftKey());
    show(current);
  }),
  n() {
    showsNames = !showsNames;
    if (draft) drawMark();
  },
};
for (let number = 1; number <= 9; number++) keys[number] = whenSeen(() => tick(offered()[number - 1]));

function actionFor({ key: typed, target, ctrlKey, metaKey, altKey, shiftKey }) {
  const key = narrow(typed);
  const isCommand = metaKey || ctrlKey !== altKey; // some keyboards type [ and ] with both
  if ($("#notebook").open && key === "w" && !isCommand) return actions.close;
  if ($("#reuse").open) return keyAmongComments(key, target);
  if ($("dialog[open]")) return null;
  if (key === "Escape") return () => $("#work").focus();
  if (key === "Enter" && target.matches("#comment")) return isCommand && actions.save;
  if (key === "Enter" && target.matches("#points, #flag")) return actions.save;
  if (key === "Enter" && target.matches("#find")) return leaving(findStudent);
  if (key === "Enter" && target.matches("button, summary, a")) return null;
  // The points box takes no letters, so there some of them keep their meaning.
  if (!isCommand && target.matches("#points") && /^[a-z]$/i.test(key)) return /[cfr]/i.test(key) ? keys[key.toLowerCase()] : () => {};
  if (isCommand || target.matches("textarea, select, input:not([type=checkbox])")) return null;
  if (scan.pages().length) {
    const across = shiftKey && { ArrowLeft: -1, ArrowRight: 1 }[key], leaf = { PageUp: actions.back, PageDown: actions.on }[key];
    if (across || leaf) return leaf ?? (() => $("#work").scrollBy((across * $("#work").clientWidth) / 3, 0));
  }
  return keys[key] ?? keys[key.toLowerCase()];
}

function keyAmongComments(key, target) {
  const stops = [...$("#reuse").querySelectorAll("input, div button")], place = stops.indexOf(target);
  if (key === "Enter" && place === 0) return () => stops[1]?.click();
  const by = { ArrowDown: 1, ArrowUp: -1 }[key];
  return by && (() => stops[place + by]?.focus());
}

function findStudent() {
  const plain = (text) => narrow(text).toLowerCase(), wanted = plain($("#find").value.trim());
  const answers = [...onwards(), current].filter(Boolean);
  const found = answers.find((one) => [plain(one.student), one.code].includes(wanted))
    ?? answers.find((one) => plain(one.name).includes(wanted));
  $("#find").setCustomValidity(found ? "" : say("Nobody of that name has work to mark here."));
  if ($("#find").reportValidity()) show(found);
}

document.addEventListener("keydown", (event) => {
  // Safari ends a composition before it reports the key that did so, which has this code.
  const isComposing = event.isComposing || event.keyCode === 229;
  const action = sheet && !isComposing && actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!(event.repeat && event.key === "Enter")) action();
});
document.addEventListener("click", ({ target }) => {
  const name = target.closest("[data-do]")?.dataset.do;
  if (!name) return;
  $("#work").focus(); // or the next Enter would press this button again
  actions[name]();
});
$("#question").onchange = leaving(({ target }) => open(target.value).then(recount));
$("#filter").onchange = leaving(({ target }) => filter(target.value));
$("#comment").oninput = ({ target }) => amend({ comment: target.value });
$("#flag").oninput = ({ target }) => amend({ flag: target.value || say("Please look at this.") });
$("#points").oninput = ({ target }) => setPoints(target.value ? Number(target.value) : null);
$("#points").onblur = () => draft && drawPoints();
$("#work details").ontoggle = onresize = fit;
$("#work").onscroll = () => scan.tell();
$("#reuse input").oninput = offerComments;
$("#marker").value = setup.marker;
$("#download").hidden = !setup.packet;
addEventListener("beforeunload", (event) => {
  const isOnlyHere = storage.works ? !setup.packet && outbox.changes.length : outbox.changes.length || isUnsaved();
  if (isOnlyHere) event.preventDefault();
});
if (setup.packet) { // another tab has the same packet open
  addEventListener("storage", () => {
    outbox.load();
    overlay(sheet, outbox.changes);
    drawStatus();
  });
}

outbox.load();
recount().then(() => { // start with a mark that was left unsaved, or else where there is work
  const kept = storage.all("drafts").find((one) => setup.questions.some(({ key }) => key === one.question));
  const first = Object.keys(WAITING).flatMap((state) => setup.questions.filter(({ key }) => counts[key]?.[state]))[0];
  return open(kept?.question ?? (first ?? setup.questions[0]).key, kept?.student);
}).then(sync);
setInterval(sync, SYNC_EVERY);
