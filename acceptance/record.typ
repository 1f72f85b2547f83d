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

#facts(data.summary.filter(row => row.first() != "Limits").map(((label, words)) => (label, [#said(words)])), label-width: 38mm)
#notice(plain(data.limits))

// A criterion's own command or output may hold backticks, which must stay.
#let stated(check, words) = if check.step == "result" { plain(words) } else { said(words) }

#let signatures(check) = for decision in check.decisions {
  linebreak()
  let role = if "role" in decision { ", as " + decision.role + "," } else { "" }
  quiet(plain(decision.by + role + " " + decision.did + ": " + decision.reason))
}

#if data.gaps.len() > 0 [
  = Remaining gaps
  #listing((1fr, auto, 1.5fr, 2fr), ("Check", "Verdict", "Expected", "Finding, and who signed"), data.gaps.map(check => (
    check.name, verdict(check.verdict), stated(check, check.expected), { said(check.reason); signatures(check) },
  )))
]

#let attempts = data.at("earlier_attempts", default: ())
#if attempts.len() > 0 [
  = Earlier attempts
  #listing((auto, auto, 1fr), ("Run", "Verdict", "What failed"), attempts.map(attempt => (
    {
      let kind = if attempt.kind == "full" { "" } else { " (" + attempt.kind + ")" }
      plain("Run " + str(attempt.number) + kind + " on version " + str(attempt.version))
      if attempt.environment != data.environment { plain(" of " + attempt.environment) }
      linebreak()
      mono(attempt.run)
    },
    verdict(if attempt.state == "finished" { attempt.verdict } else { attempt.state }),
    attempt.failures.map(failure => plain(failure.name + ": ") + said(failure.reason)).join(linebreak()),
  )))
]

= Accepted checks
#listing((auto, 1fr, auto, 1.5fr, 2fr), ("Step", "Check", "Verdict", "Expected", "Observed"), data.checks.map(check => (
  check.step,
  check.name,
  verdict("passed", label: if check.step == "loosened" { "Signed off" } else if check.resolution == "reviewed" { "Reviewed" } else { none }),
  stated(check, check.expected),
  { stated(check, check.observed); signatures(check) },
)))

= What the signature binds
#facts(data.digests.map(((name, value)) => (name, digest(value))) + (("signing key", digest(data.key_id)),), label-width: 22mm)
#quiet[This page is a copy for reading. The signed record is the JSON file beside it: check that with
  #mono("rackproof verify"). A signature proves what was recorded, not that the host told the truth.]
