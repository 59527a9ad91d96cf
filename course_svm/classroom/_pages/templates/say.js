// As in Python. The English is the key, and the page holds the translations as data.
const WORDS = new Map(Object.entries(JSON.parse(document.getElementById("words")?.textContent ?? "{}")));
const phrase = (english) => english;
const say = (english, blanks = {}) => (WORDS.get(english) ?? english).replace(/\{(\w+)\}/g, (_, name) => blanks[name]);
const say_count = (one, many, count, blanks) => say(count === 1 ? one : many, { count, ...blanks });
