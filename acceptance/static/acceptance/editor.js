// Turns the manifest's text box into an editor. The server says which keys there are, and what is a mistake.
import * as cm from "../vendor/codemirror/codemirror.min.js";
import { placeAt } from "./editor-place.js";
import { keepUnsaved } from "./editor-unsaved.js";

const byId = (id) => document.getElementById(id);
const [form, source, packages] = ["editor", "source", "packages"].map(byId);
const outline = JSON.parse(byId("manifest-keys").textContent);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const inside = (node, key) => (Object.hasOwn(node?.keys ?? {}, key) ? node.keys[key] : node?.any);
const nodeAt = (path) => path.reduce(inside, outline);

// Completing

function complete({ state, pos, explicit }) {
  const text = state.doc.toString();
  const { path, taken, typed, isValue, inline, column } = placeAt(text, pos);
  const node = nodeAt(path);
  if (!node || typed === undefined || !/^"?\w*$/.test(typed) || !(typed || explicit)) return null;
  if (/\w/.test(text[pos] ?? "") || (isValue && text[pos - typed.length - 1] === ":")) return null;
  const from = pos - typed.replace('"', "").length;
  if (isValue) return { from, options: (node.values ?? []).filter((label) => label !== typed).map((label) => ({ label })) };
  const quote = typed.startsWith('"') ? '"' : "";
  const options = Object.entries(node.keys ?? {}).filter(([label]) => !taken.has(label)).map(([label, key], at) => ({
    label,
    sortText: String(100 + at),
    detail: key.required ? byId("explained").dataset.required : "",
    boost: Number(key.required),
    info: () => element("div", { innerHTML: key.help }),
    apply(view, _, from, to) {
      const opens = !inline && (key.keys || key.any);
      const after = opens ? `:\n${" ".repeat(column + 2)}${key.list ? "- " : ""}` : ": ";
      const insert = label + (/^"?:/.test(view.state.sliceDoc(to, to + 2)) ? "" : quote + after);
      view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length }, scrollIntoView: true });
      if (key.values || (opens && key.keys)) cm.startCompletion(view);
    },
  }));
  return { from, options };
}

// A new line goes under the key before it, or into the section that this opens.
function indentation(context, pos) {
  const before = context.state.sliceDoc(context.state.doc.lineAt(pos).from, pos);
  return /^ *(?:- +)*/.exec(before)[0].length + (/^[^#]*:( +[|>]-?)? *( #.*)?$/.test(before) ? 2 : 0);
}

// Explaining

function pathAtCursor({ doc, selection }) {
  const { head } = selection.main;
  const line = doc.lineAt(head);
  // Anywhere on a key counts as being on its value.
  const onKey = /^[ "'-]*\w*["']?:(?!\S)/.exec(doc.sliceString(head, line.to));
  return /^ *#/.test(line.text) ? [] : placeAt(doc.toString(), head + (onKey?.[0].length ?? 0)).path;
}

function explain(path) {
  while (!nodeAt(path)?.help) path = path.slice(0, -1);
  const title = byId("explained").querySelector("h2");
  title.textContent = path.join(".") || title.dataset.top;
  byId("key-help").innerHTML = nodeAt(path).help;
  const keys = Object.entries(nodeAt(path).keys ?? {});
  byId("key-choices").hidden = !keys.length;
  const names = keys.map(([name, key]) => element("code", { textContent: name, className: key.required ? "required" : "" }));
  byId("key-choices").lastElementChild.replaceChildren(...names.flatMap((name) => [name, " "]));
}

// Checking

let timer;
let asking = false;

function say(state) {
  for (const words of byId("checked").children) words.hidden = words.dataset.when !== state;
}

async function ask(text) {
  // In a header, the token does not make this a form that the server notes as sent.
  const headers = { "X-CSRFToken": form.elements.csrfmiddlewaretoken.value };
  const request = { method: "POST", headers, body: new URLSearchParams({ source: text }), redirect: "manual" };
  try {
    const response = await fetch(form.dataset.check, { ...request, signal: AbortSignal.timeout(30000) });
    if (response.type === "opaqueredirect" || response.status === 403) return { trouble: "signed-out" };
    return response.ok ? await response.json() : { trouble: "unreachable" };
  } catch {
    return { trouble: "unreachable" };
  }
}

function checkSoon(delay) {
  clearTimeout(timer);
  timer = setTimeout(check, delay);
}

async function check() {
  if (asking) return;
  const { doc } = view.state;
  asking = true;
  const { marks, trouble } = await ask(doc.toString());
  asking = false;
  if (doc !== view.state.doc) return checkSoon(400);
  if (trouble === "unreachable") checkSoon(5000);
  if (trouble) return say(trouble);
  const faulty = marks.some((mark) => mark.severity === "error");
  say(faulty ? "faulty" : "sound");
  view.contentDOM.setAttribute("aria-invalid", faulty);
  show(marks);
}

function rangeOf(number) {
  const line = view.state.doc.line(Math.min(number, view.state.doc.lines));
  return { from: line.to - line.text.trimStart().length, to: line.to };
}

function show(marks) {
  const said = (mark) => element("span", { innerHTML: mark.html });
  const placed = marks.filter((mark) => mark.line);
  view.dispatch(cm.setDiagnostics(view.state, placed.map((mark) => ({ ...mark, ...rangeOf(mark.line), renderMessage: () => said(mark) }))));
  // What a refused save said is from now on said here, where it follows the text.
  for (const item of document.querySelectorAll("#errors li")) item.hidden ||= marks.some((mark) => mark.message === item.dataset.message);
  const list = byId("marks").querySelector("ul");
  byId("marks").hidden = !marks.length;
  list.replaceChildren(...marks.map((mark) => {
    const item = element("li", { className: mark.severity });
    const textContent = `${list.dataset.line} ${mark.line}`;
    if (mark.line) item.append(element("button", { type: "button", textContent, onclick: () => goTo(mark.line) }), " ");
    item.append(said(mark));
    return item;
  }));
}

function goTo(number) {
  const anchor = rangeOf(number).from;
  view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
  view.focus();
}

// Putting it together

let keep = () => true;
let kept = true;

function changed({ docChanged, selectionSet, state }) {
  if (docChanged) {
    source.value = state.doc.toString();
    kept = keep();
    say("checking");
    checkSoon(400);
  }
  if (docChanged || selectionSet) explain(pathAtCursor(state));
}

// Left to itself, Chromium carries the replaced text's colour over in an inline style, which the policy blocks.
function typeOverSelection(event, view) {
  const selected = root.getSelection?.(); // only Chromium has it
  const range = selected?.rangeCount && selected.getRangeAt(0);
  if (event.inputType !== "insertText" || !event.data || !range || range.collapsed) return false;
  const [from, to] = [view.posAtDOM(range.startContainer, range.startOffset), view.posAtDOM(range.endContainer, range.endOffset)];
  const insert = view.state.toText(event.data);
  view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length }, userEvent: "input.type", scrollIntoView: true });
  return true;
}

// In a shadow root CodeMirror makes style sheets, and no <style>, which the content security policy would block.
const host = element("div", { id: "manifest" });
const root = host.attachShadow({ mode: "open" });
const styles = new CSSStyleSheet();
styles.replaceSync([...byId("editor-style").sheet.cssRules].map((rule) => rule.cssText).join("\n"));
root.adoptedStyleSheets = [styles];
source.after(host);
const label = source.labels[0];
const view = new cm.EditorView({
  doc: source.value,
  root,
  parent: root,
  extensions: [
    cm.lineNumbers(),
    cm.lintGutter(),
    cm.highlightSpecialChars(),
    cm.history(),
    cm.indentService.of(indentation),
    cm.yaml(),
    cm.syntaxHighlighting(cm.classHighlighter),
    cm.autocompletion({ override: [complete], icons: false }),
    cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.lintKeymap.filter(({ key }) => key === "F8")]),
    cm.EditorView.lineWrapping,
    cm.EditorView.contentAttributes.of({
      "aria-label": label.textContent,
      "aria-description": byId("editor-keys").textContent.trim(),
      tabindex: "0",
    }),
    cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
    cm.EditorView.updateListener.of(changed),
  ],
});
if (document.activeElement === source) view.focus(); // on a slow line, typing may have begun
source.hidden = true;
label.removeAttribute("for");
label.addEventListener("click", () => view.focus());
byId("explained").hidden = false;

const boxes = {
  read: () => ({ source: source.value, packages: packages.value }),
  write(text) {
    packages.value = text.packages;
    packages.closest("details").open ||= Boolean(text.packages);
    byId("origin")?.remove();
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text.source } });
  },
  focus: () => view.focus(),
};
keep = keepUnsaved(form, boxes, async (text) => (await ask(text)).saved_as);
packages.addEventListener("input", () => (kept = keep()));
form.addEventListener("submit", () => (keep(), (kept = true)));
addEventListener("beforeunload", (event) => kept || event.preventDefault());
explain([]);
check().then(() => "posted" in form.dataset && byId("marks").querySelector(".error button")?.click());
