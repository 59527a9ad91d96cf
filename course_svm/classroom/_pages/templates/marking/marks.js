// What a mark means: typed points, or else ticks on the items that it was judged on.
// The gradebook has the last word; these give the same scores while a change is on its way.
const NO_MARK = { ticked: [], judged: [], typed: null, comment: "", flag: "", keeps: false };

const round = (points) => Math.round(points * 100) / 100;
const ids = (items) => items.map((item) => item.id).sort();
const standing = (answer) => (answer.marks.length === 1 ? answer.marks[0].mark : NO_MARK);
const has = (answer, item) => answer.marks.some(({ mark }) => mark.ticked.includes(item));
const isSame = (one, other) => Object.keys(NO_MARK).every((key) => String(one[key]) === String(other[key]));

// The items in use, each with its points. Those that earn points add up to the question's.
function scaled({ rubric, points }) {
  const items = rubric.filter((item) => item.text);
  const whole = items.reduce((sum, item) => sum + Math.max(item.share, 0), 0) || 1;
  return items.map((item) => ({ ...item, points: (points * item.share) / whole }));
}

// Null if an item that earns points was not judged, or if the master has lost a ticked one.
function earned(sheet, { ticked, judged }) {
  const items = scaled(sheet), earning = items.filter((item) => item.share > 0), known = ids(sheet.rubric);
  const isComplete = earning.every((item) => judged.includes(item.id)) && ticked.every((id) => known.includes(id));
  if (!earning.length || !isComplete) return null;
  return round(Math.max(items.reduce((sum, item) => sum + item.points * ticked.includes(item.id), 0), 0));
}

const score = (sheet, mark) => (mark.typed === null ? earned(sheet, mark) : round(mark.typed * sheet.points));

// The mark, by somebody who has the whole rubric before them.
function judging(sheet, mark) {
  const judged = ids(sheet.rubric.filter((item) => item.text || mark.judged.includes(item.id)));
  return { ...mark, judged, ticked: judged.filter((id) => mark.ticked.includes(id)) };
}

function stateOf(sheet, answer) {
  const mark = standing(answer);
  if (answer.marks.length > 1) return "conflict";
  if (mark.flag) return "flagged";
  if (score(sheet, mark) !== null) return "marked";
  if (answer.automatic === null || mark.judged.length || (answer.is_open && !mark.keeps)) return "open";
  return sheet.is_test ? "tested" : "blank";
}

// Show the changes that are not in the sheet yet as though they had been made.
function overlay(sheet, changes) {
  const byStudent = new Map(sheet.answers.map((answer) => [answer.student, answer]));
  for (const change of changes.filter((one) => one.question === sheet.key)) {
    const answer = byStudent.get(change.student), isThis = (line) => line.id === change.id;
    if ("points" in change && !sheet.edits.some(isThis)) {
      const item = { id: change.item, share: change.points / sheet.total, text: change.text };
      const old = sheet.rubric.find((one) => one.id === item.id);
      if (old) Object.assign(old, item);
      else sheet.rubric.push({ ...item, advice: "" });
    } else if (change.mark?.judged && answer?.revision === change.base && answer.work === change.work && !answer.history.some(isThis)) {
      const marks = change.restores ?? [change], before = standing(answer);
      answer.history.push({
        ...change, marks, event: change.restores ? "undid a mark" : "marked",
        gave: marks.map(({ mark }) => score(sheet, mark)), old_score: score(sheet, before), old_comment: before.comment,
      });
      Object.assign(answer, { marks, revision: change.revision ?? change.id });
    }
  }
  return sheet;
}

// How many answers wait, and for what.
function tally(sheet) {
  const counts = {};
  for (const state of sheet.answers.map((answer) => stateOf(sheet, answer))) counts[state] = (counts[state] ?? 0) + 1;
  return counts;
}
