decisions:
  - id: decision.support/goodwill-refund
    question: Does this refund need a person?
    status: active
    date: 2025-05-01
    aspects: [domain/support, decision/routing]
    inputs: [refund/amount, customer/tier]
    outcomes: [outcome/approve, outcome/refer]
    logic:
      style: table
      hit: first
      domains: {customer/tier: [standard, gold]}
      rows:
        - {when: {customer/tier: gold, refund/amount: "<= 150"}, then: outcome/approve}
        - {when: {refund/amount: "<= 100"}, then: outcome/approve}
      default: outcome/refer
    realized_by: service.support/help-desk

realizations:
  - {id: service.support/help-desk, kind: service, consumes: [refund/amount, customer/tier]}
