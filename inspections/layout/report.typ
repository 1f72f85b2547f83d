#import "style.typ": *
#let report = json("data.json")
#let shown = report.shown
#show: record.with(
  title: report.title, reference: report.reference, subtitle: shown.subtitle,
  simulated: report.simulated, stamp: report.stamp,
)

#if report.stamp == "Draft" { notice(tone: "warn")[*Draft.* This is not an issued report. It is unsigned and may change.] }
#if report.stamp == "Superseded" { notice(tone: "warn")[*Superseded.* A later report on this item has been issued.] }
#outcome(report.verdict, report.headline, shown.summary)

#v(4pt)
#grid(
  columns: (1fr, 1fr), column-gutter: 16pt,
  facts(shown.facts.slice(1), label-width: 22mm), facts(shown.power, label-width: 24mm),
)

#let square(state) = {
  let tone = if state == "not_checked" { "idle" } else { tone-of(state) }
  let (ink, ground) = if tone == "bad" { (white, tones.bad.first()) } else { tones.at(tone) }
  box(width: 8pt, height: 8pt, radius: 1pt, fill: ground, align(center + horizon, text(size: 6.5pt, fill: ink, sign-of(tone))))
}
#if shown.grid != () [
  = Servers
  #grid(columns: (1fr,) * 6, gutter: 3pt, ..shown.grid.map(server => block(
    width: 100%, breakable: false, inset: 3pt, radius: 2pt,
    stroke: if server.verdict == "failed" { 1pt + tones.bad.first() } else { 0.4pt + rule },
    {
      set par(leading: 0.35em)
      text(size: 8pt, weight: "bold", plain(server.name))
      if server.serial != "" { linebreak(); text(size: 7pt, fill: muted, plain(server.serial)) }
      linebreak()
      server.gpus.map(gpu => square(gpu.verdict)).join(h(0.8pt))
    },
  )))
  #quiet[A square for each GPU, from GPU 0: #square("passed") passed, #square("failed") failed, #square("needs_review") needs review,
    #square("not_checked") not checked. The CSV and the JSON have every GPU's identity and figures.]
]

// A cell that did not pass says so by weight as well as colour.
#let cell(words, state) = if state == "passed" { plain(words) } else {
  text(fill: tones.at(tone-of(state)).first(), weight: "bold", plain(words))
}
#if shown.rows != () [
  = #shown.title
  #listing(
    (auto, ..shown.columns.map(_ => 1fr), auto), ("GPU", ..shown.columns, "Result"),
    shown.rows.map(gpu => (strong(plain(gpu.index)), ..gpu.row.map(each => cell(each.text, each.verdict)), verdict(gpu.verdict))),
  )
  #if shown.more_rows != "" { quiet(shown.more_rows) }
]

#if shown.findings != () [
  = Findings
  #listing((auto, auto, 1fr), ("About", "Result", "What was found"), shown.findings.map(row => (row.about, verdict(row.verdict), row.text)))
]

= Limits of this inspection
#if shown.limits == () [Every check was completed.] else {
  listing((48mm, 1fr), ("Check", "Why it was not completed, or what is in doubt"), shown.limits.map(row => (row.check, row.reason)))
}

#if shown.unit != () [
  = Results for the whole unit
  #facts(shown.unit, label-width: 48mm)
]

#if report.condition != () [
  = Visual condition
  #listing((26mm, 32mm, 1fr), ("Part", "Condition", "Note"), report.condition.map(row => (row.name, verdict(row.verdict, label: row.label), row.note)))
]

#if report.serials != () [
  = Serial numbers from labels
  #listing((58mm, 1fr), ("Part", "Serial number"), report.serials.map(row => (
    row.part, if row.serial == "" { verdict("not_checked", label: "No label") } else { digest(row.serial) },
  )))
]

#if report.notes != "" [
  = Inspector's notes
  #plain(report.notes)
]

#if shown.ranges != () [
  = Speeds across the servers
  #listing((2fr, 1fr, 1fr, 1fr, auto), ("Speed", "Lowest", "Median", "Highest", "Lowest is"), shown.ranges)
]

#let bar(share) = box(width: 26mm, height: 5pt, fill: rule, radius: 2pt, box(width: share * 1%, height: 100%, fill: brand, radius: 2pt))
#let amount(each) = if each.bar [#bar(each.share) #h(4pt) #each.text] else { each.text }
#for measured in shown.measured [
  = #measured.title
  #listing(
    (auto, ..measured.rows.first().figures.map(each => if each.bar { 48mm } else { 1fr })), ("GPU", ..measured.headings),
    measured.rows.map(gpu => (strong(str(gpu.index)), ..gpu.figures.map(amount))),
  )
  #quiet(plain(measured.note))
]

#if shown.measured != () [
  = Identity of each GPU
  #listing(
    (auto, 1fr, 72mm, 27mm), ("GPU", "Model and PCI address", "UUID", "Serial"),
    shown.rows.map(gpu => (
      strong(str(gpu.index)),
      if gpu.present [#text(size: 0.9em, plain(gpu.model)) #digest(gpu.pci)] else [Not seen],
      ..(gpu.uuid, gpu.serial).map(value => if value == none { "n/a" } else { digest(value) }),
    )),
  )
]

#if report.photos != () [
  = Photos
  #grid(columns: (1fr, 1fr), gutter: 10pt, ..report.photos.map(photo => block(breakable: false, {
    box(fill: tones.idle.last(), image(photo.file, width: 100%, height: 58mm, fit: "contain", alt: photo.caption))
    linebreak()
    quiet(plain(photo.caption))
  })))
]

#block(breakable: false, above: 15pt)[
  = How to read the results
  #facts(report.how_to_read.map(row => (row.term, row.text)), label-width: 22mm)
  #v(4pt)
  #notice(strong(report.disclaimer))
]

= Evidence
#shown.other_files
#if report.evidence == () [No tool output belongs to this report.] else if shown.files != () {
  listing((auto, 1fr, auto), ("File", "Content and SHA-256", "Origin"), report.evidence.filter(row => row.file in shown.files).map(row => (
    row.file, [#if row.formats != () [#plain(row.formats.join(", ")) \ ]#text(fill: muted, mono(row.sha256))],
    if "origin" not in row [] else if row.origin == "live" [Live: #row.step] else { "Imported" },
  )))
}
#if report.sha256 != "" {
  block(breakable: false, quiet[
    The signed form of this report binds its evidence, its photos and its JSON, whose SHA-256 is \ #mono(report.sha256). \
    Check it offline with #mono("rackproof verify"). A signature proves what was recorded, not that the machine told the truth.
  ])
}
