#import "style.typ": *
#let data = json("data.json")
#show: record.with(
  title: data.title,
  reference: data.order,
  subtitle: "Version " + str(data.version) + " of the environment " + data.environment,
  simulated: data.simulated,
)

#if data.gaps.len() == 0 {
  outcome("accepted", "Accepted", "Every required check passed or was reviewed by its owner.")
} else {
  outcome("needs_review", "Accepted with gaps", "The checks under “Remaining gaps” did not pass. Their owners chose to go on.")
}

#facts(data.summary.filter(row => row.first() != "Limits"), label-width: 38mm)
#notice(plain(data.limits))

#let signatures(check) = for decision in check.decisions {
  linebreak()
  quiet(plain(decision.by + " " + decision.did + ": " + decision.reason))
}

#if data.gaps.len() > 0 [
  = Remaining gaps
  #listing((1fr, auto, 2fr), ("Check", "Verdict", "Finding, and who signed"), data.gaps.map(check => (
    check.name, verdict(check.verdict), { plain(check.reason); signatures(check) },
  )))
]

= Accepted checks
#listing((auto, 1fr, auto, 2fr), ("Step", "Check", "Basis", "Observed"), data.checks.map(check => (
  check.step,
  check.name,
  verdict("passed", label: if check.resolution == "reviewed" { "Reviewed" } else { none }),
  { plain(check.observed); signatures(check) },
)))

= What the signature binds
#facts(data.digests.map(((name, value)) => (name, digest(value))) + (("signing key", digest(data.key_id)),), label-width: 22mm)
#quiet[This page is a copy for reading. The signed record is the JSON file beside it: check that with
  #mono("rackproof verify"). A signature proves what was recorded, not that the host told the truth.]
