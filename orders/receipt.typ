#import "style.typ": *
#let data = json("data.json")
#show: record.with(title: "Receipt", reference: data.number, motto: "This is not a tax invoice.")

#outcome("passed", data.amount + " paid", "The payment is confirmed. Delivery and acceptance are recorded apart from it.")
#v(6pt)
#facts(data.facts)

= Paid for
#listing((1fr, auto), ("Item", "Amount"), ((data.item, data.amount),), align: (left, right))

#if data.refunds.len() > 0 [
  = Refunds
  #listing((1fr, auto), ("Refund", "Amount"), data.refunds, align: (left, right))
]
