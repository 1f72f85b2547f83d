// Where in a manifest the cursor is. It reads indentation and brackets only, since half-typed text does not parse.
const KEY = /^("[^"]*"|'[^']*'|[^\s"'#{}[\]][^#]*?):(?: +|$)/;
const TOKEN = /"(?:[^"\\]|\\.)*"|'[^']*'|(?<!\S)#.*|[{}[\],]|(?<=")\s*:|:(?!\S)|(?:[^\s{}[\],:]|:(?=\S))+/g;
const unquoted = (text) => text.replace(/^["']|["']$/g, "");

class Reader {
  top = { taken: new Set() };
  blocks = []; // keys whose value is still open: {key, column, taken, text}
  flows = []; // open brackets: {list, key, taken}

  get parent() {
    return this.flows.at(-1) ?? this.blocks.at(-1) ?? this.top;
  }

  get path() {
    return [...this.blocks, ...this.flows].map((open) => open.key).filter(Boolean);
  }

  // Gives what is being typed at the line's end, or nothing inside a comment or a block of text.
  line(text) {
    if (this.flows.length) return this.flow(text);
    const [lead] = /^ *(?:- +)*/.exec(text);
    if (this.blocks.at(-1)?.text && /^ */.exec(text)[0].length > this.blocks.at(-1).column) return;
    if (text[lead.length] === "#") return;
    this.blocks = this.blocks.filter((block) => block.column < lead.length);
    if (lead.includes("-")) this.parent.taken = new Set();
    const key = KEY.exec(text.slice(lead.length));
    const rest = text.slice(lead.length + (key?.[0].length ?? 0));
    if (key) {
      this.parent.taken.add(unquoted(key[1]));
      this.blocks.push({ key: unquoted(key[1]), column: lead.length, taken: new Set(), text: /^[|>]/.test(rest) });
    }
    return /^[{[]/.test(rest) ? this.flow(rest) : { typed: rest, isValue: Boolean(key), column: lead.length };
  }

  flow(text) {
    let word = "";
    for (const [found] of text.matchAll(TOKEN)) {
      const token = found.trim();
      const open = this.flows.at(-1);
      if (token[0] === "#") return;
      if (token === "{" || token === "[") this.flows.push({ list: token === "[", taken: new Set() });
      else if (token === "}" || token === "]") this.flows.pop();
      else if (token === "," && open) open.key = "";
      else if (token === ":" && open) open.taken.add((open.key = unquoted(word)));
      word = /^[{}[\],:]$/.test(token) ? "" : token;
    }
    const open = this.flows.at(-1);
    if (open && !open.list) return { typed: word, isValue: Boolean(open.key), inline: true };
  }
}

// {path, taken}, and where something can be completed {typed, isValue, inline, column}. `taken` are the keys beside it.
export function placeAt(text, offset) {
  const reader = new Reader();
  const lines = text.slice(0, offset).split("\n");
  const current = lines.pop();
  for (const line of lines) if (line.trim()) reader.line(line);
  const place = { ...reader.line(current), path: reader.path, taken: reader.parent.taken };
  const [rest, ...later] = text.slice(offset).split("\n");
  if (reader.flows.length) reader.flow(rest);
  for (const line of later) if (line.trim()) reader.line(line);
  return place;
}
