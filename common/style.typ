// The look that every Rackproof PDF shares. Only fonts bundled with typst are named.
#let ink = rgb("#1a2333")
#let muted = rgb("#566174")
#let rule = rgb("#d5dae3")
#let brand = rgb("#1f5fd0")
#let tones = (
  good: (rgb("#146c36"), rgb("#e2f5e8")),
  bad: (rgb("#b3211e"), rgb("#fdeaea")),
  warn: (rgb("#805200"), rgb("#fff3d6")),
  idle: (rgb("#434d5e"), rgb("#f1f3f7")),
)
#let tone-of(state) = {
  if state in ("passed", "accepted", "adopted") { "good" }
  else if state in ("failed", "rejected") { "bad" }
  else if state in ("needs_review", "not_checked") { "warn" }
  else { "idle" }
}
#let sign-of(tone) = text(font: "DejaVu Sans Mono", (good: "✓", bad: "✕", warn: "!", idle: "–").at(tone))

#let quiet(body) = text(fill: muted, size: 0.92em, body)
#let mono(body) = text(font: "DejaVu Sans Mono", size: 0.78em, body)

// Someone's text. A long run without spaces may break anywhere, so that it stays inside its cell.
#let plain(value) = {
  show regex("\S{28,}"): run => run.text.clusters().map(box).join()
  if value == none { "" } else { str(value) }
}
// One of our messages, with what it quotes in backticks set as code.
#let said(value) = {
  let (message, at) = (if value == none { "" } else { str(value) }, 0)
  for quoted in message.matches(regex("\B`[^`\n]+`\B")) {
    plain(message.slice(at, quoted.start)) + mono(plain(quoted.text.slice(1, -1)))
    at = quoted.end
  }
  plain(message.slice(at))
}
#let digest(value) = mono(plain(value))

// A verdict or state in words, with a sign so that it survives a grey print.
#let verdict(state, label: none) = {
  let tone = tone-of(state)
  let words = state.replace("_", " ")
  let (strong, ground) = tones.at(tone)
  box(fill: ground, radius: 6pt, inset: (x: 5pt), outset: (y: 2.5pt), text(fill: strong, weight: "bold", size: 0.9em, {
    sign-of(tone)
    sym.space.nobreak
    if label == none { upper(words.first()) + words.slice(1) } else { label }
  }))
}

#let notice(body, tone: "idle") = {
  let (strong, ground) = tones.at(tone)
  block(width: 100%, fill: ground, stroke: (left: 2.5pt + strong), inset: (x: 10pt, y: 8pt), body)
}

// The one thing to read first: a state, its headline and a sentence.
#let outcome(state, headline, detail) = {
  let tone = tone-of(state)
  notice(tone: tone, {
    text(size: 14pt, weight: "bold", fill: tones.at(tone).first(), [#sign-of(tone) #headline])
    linebreak()
    plain(detail)
  })
}

// Pairs of a label and a string or content.
#let facts(rows, label-width: 34mm) = grid(
  columns: (label-width, 1fr), column-gutter: 8pt, row-gutter: 8pt,
  ..rows.map(((label, value)) => (text(fill: muted, plain(label)), if type(value) == content { value } else { plain(value) })).flatten(),
)

// A table whose header repeats on every page. `rows` is an array of arrays of strings or content.
#let listing(columns, header, rows, align: left) = table(
  columns: columns, align: align, inset: (x: 5pt, y: 5pt),
  stroke: (x, y) => (bottom: if y == 0 { 0.8pt + ink } else { 0.4pt + rule }),
  table.header(..header.map(name => text(size: 0.9em, weight: "bold", name))),
  ..rows.flatten().map(cell => if type(cell) == content { cell } else { plain(cell) }),
)

#let mark = box(width: 15pt, height: 15pt, radius: 3.5pt, fill: brand,
  align(center + horizon, text(font: "DejaVu Sans Mono", fill: white, weight: "bold", size: 12pt, "✓")))

// Use as `#show: record.with(title: ..., reference: ..., subtitle: ..., simulated: ...)`.
#let record(title: "", reference: "", subtitle: "", simulated: false, stamp: "", motto: "Not checked is not passed.", body) = {
  let stamps = (if simulated { "SIMULATED" } else { "" }, upper(stamp)).filter(word => word != "")
  set document(title: (..stamps, title, reference).join(" · "), author: "Rackproof", date: none)
  set text(font: "Libertinus Serif", size: 10pt, fill: ink, number-type: "lining")
  set par(leading: 0.55em, spacing: 0.85em)
  set page(
    paper: "a4", margin: (x: 18mm, top: 25mm, bottom: 20mm),
    header: grid(
      columns: (auto, 1fr, auto, auto), column-gutter: 6pt, align: horizon,
      mark, text(weight: "bold", size: 12pt, "Rackproof"),
      stamps.map(word => verdict("not_checked", label: word)).join(h(6pt)), mono(reference),
    ),
    footer: context quiet[#title · #motto #h(1fr) Page #counter(page).display("1 of 1", both: true)],
  )
  show heading: set block(above: 15pt, below: 8pt, sticky: true)
  show heading.where(level: 1): set text(size: 12.5pt, fill: brand)
  show heading.where(level: 2): set text(size: 10.5pt)

  block(below: 8pt, text(size: 23pt, weight: "bold", title))
  if subtitle != "" { block(below: 12pt, text(size: 11.5pt, fill: muted, plain(subtitle))) }
  if simulated {
    notice(tone: "warn")[*Simulated.* This comes from simulated GPUs and says nothing about real hardware.]
  }
  body
}
