decisions:
  - id: decision.payments/refund-route
    question: Does this refund need a person?
    status: active
    date: 2024-02-01
    aspects: [domain/payments, decision/routing]
    inputs: [refund/amount]
    outcomes: [outcome/approve, outcome/refer]
    logic:
      style: table
      rows:
        - {when: {refund/amount: "<= 100"}, then: outcome/approve}
        - {when: {refund/amount: "> 100"}, then: outcome/refer}
    mandated_by: authority.finance/refund-policy
    mitigates: risk.payments/refund-fraud
    realized_by: service.payments/refund-worker

  - id: decision.payments/instant-refund
    question: May this refund be paid before the parcel is back?
    status: proposed
    aspects: [domain/payments, decision/eligibility]
    inputs: [refund/amount]
    outcomes: [outcome/approve, outcome/reject]
    logic: {style: predicate, key: refund/amount, op: "<=", value: 30}
    depends_on: decision.payments/refund-route

  - id: decision.payments/card-challenge
    question: Must the cardholder confirm this payment?
    status: active
    date: 2024-01-15
    aspects: [domain/payments, decision/screening]
    inputs: [order/total, fraud/score]
    outcomes: [outcome/approve, outcome/challenge, outcome/reject]
    logic:
      style: table
      rows:
        - {when: {order/total: "<= 30", fraud/score: "< 0.8"}, then: outcome/approve}
        - {when: {order/total: "> 30", fraud/score: "< 0.8"}, then: outcome/challenge}
        - {when: {fraud/score: ">= 0.8"}, then: outcome/reject}
    mandated_by: authority.eu/psd2
    mitigates: risk.payments/stolen-card
    realized_by: service.orders/checkout

realizations:
  - id: service.payments/refund-worker
    kind: service
    consumes: [refund/amount]
    paths: ["services/refunds/**"]
  - id: function.payments/fraud-score
    kind: computation
    consumes: [order/total, customer/history]
    produces: [fraud/score]

outcomes:
  - {id: outcome/approve, title: It goes ahead}
  - {id: outcome/refer, title: A person looks at it}
  - {id: outcome/reject, title: It is turned down}
