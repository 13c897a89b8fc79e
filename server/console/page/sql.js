// As much of SQL as the page must know: tokens, where statements end, and how names are quoted.

const KINDS = {
  space: /\s+/,
  comment: /--.*|#[ !].*|\/\*[^]*?(?:\*\/|$)/,
  string: /'(?:[^'\\]|\\[^]?)*'?|\$(?<tag>\w*)\$[^]*?\$\k<tag>\$/,
  quoted: /`(?:[^`\\]|\\[^]?)*`?|"(?:[^"\\]|\\[^]?)*"?/,
  number: /\d[\w.]*/,
  word: /\w+/,
  sign: /[^]/,
};
const TOKEN = Object.entries(KINDS)
  .map(([kind, pattern]) => `(?<${kind}>${pattern.source})`)
  .join("|");

/** Yields {kind, text, end} for all of `text` from `offset` on, blanks included. */
export function* tokens(text, offset = 0) {
  const pattern = new RegExp(TOKEN, "y");
  pattern.lastIndex = offset;
  for (let match; (match = pattern.exec(text));) {
    const kind = Object.keys(KINDS).find((name) => match.groups[name] !== undefined);
    yield { kind, text: match[0], end: pattern.lastIndex };
  }
}

/** The rows after INSERT ... FORMAT x are not SQL. As in a script of `stoa client`, they run to an empty line. */
function beginsRows(words) {
  const [before, format, name] = words.slice(-3);
  if (words[0] !== "INSERT" || format !== "FORMAT" || ["INTO", "TABLE", ".", "(", ","].includes(before)) return false;
  return /^\w/.test(name) && !words.includes("VALUES") && !words.includes("SELECT");
}

function statementAt(text, start) {
  const words = [];
  for (const token of tokens(text, start)) {
    if (token.text === ";") return { words, end: token.end - 1 };
    if (token.kind === "space" || token.kind === "comment") continue;
    words.push(token.text.toUpperCase());
    if (!beginsRows(words) || /^[ \t]*;/.test(text.slice(token.end))) continue;
    const gap = text.indexOf("\n\n", token.end);
    return { words, end: gap < 0 ? text.length : gap + 1 };
  }
  return { words, end: text.length };
}

/** The statements of a script, each with what the page may do with it. */
export function statements(text) {
  const found = [];
  for (let start = 0; start < text.length;) {
    const { words, end } = statementAt(text, start);
    const selects = ["SELECT", "WITH", "FROM", "("].includes(words[0]) && !words.includes("INSERT");
    const statement = {
      text: text.slice(start, end).trimStart(),
      selects,
      onlyReads: selects || ["SHOW", "DESCRIBE", "DESC", "EXISTS", "EXPLAIN"].includes(words[0]),
      analyzes: words[0] === "EXPLAIN" && words[1] === "ANALYZE" && words[2] !== "TRACE",
      changesSession: ["SET", "USE"].includes(words[0]),
    };
    if (words.length) found.push(statement);
    start = end + 1;
  }
  return found;
}

/** In upper case. The server fills it in: see main.js. */
export const keywords = new Set();

export function quoteName(name) {
  const isPlain = /^[a-z_]\w*$/i.test(name) && !keywords.has(name.toUpperCase());
  return isPlain ? name : `\`${name.replace(/[`\\]/g, "\\$&")}\``;
}
