decisions:
  - id: decision.orders/return-window
    question: Can this item still be returned?
    status: active
    date: 2024-03-01
    aspects: [domain/orders, decision/eligibility]
    inputs: [order/age-in-days]
    outcomes: [outcome/approve, verdict/rejected]
    logic: {style: predicate, key: order/age-in-days, op: "<=", value: 30}
    depends_on: decision.payments/refund-route
    realized_by: service.orders/returns-desk

  - id: decision.orders/reserve-stock
    question: Is stock held for this basket?
    status: retired
    date: 2023-09-01
    ended: 2025-02-01
    retirement_reason: Abandoned baskets locked up a fifth of the stock.
    aspects: [domain/orders]
    outcomes: [outcome/approve, outcome/reject]
    mitigates: risk.orders/overselling

realizations:
  - id: service.orders/checkout
    kind: service
    consumes: [order/total, customer/address]
    produces: [order/total]
    paths: ["services/checkout/**"]
  - id: service.orders/returns-desk
    kind: service
    consumes: [order/age-in-days]
    produces: [refund/amount]
    paths: ["services/returns/**"]
