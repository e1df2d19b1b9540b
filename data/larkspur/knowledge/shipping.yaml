decisions:
  - id: decision.shipping/transport-mode
    question: May this parcel fly?
    status: active
    date: 2023-11-01
    aspects: [domain/shipping, decision/routing]
    inputs: [parcel/hazardous]
    outcomes: [transport/road, transport/air]
    logic: {style: predicate, key: parcel/hazardous, op: equals, value: true}
    mandated_by: authority.transport/dangerous-goods
    mitigates: risk.shipping/fire-in-transit
    realized_by: service.shipping/dispatcher

  - id: decision.shipping/free-delivery
    question: Does this order ship free?
    status: active
    date: 2025-03-01
    aspects: [domain/shipping, decision/eligibility]
    inputs: [order/total]
    outcomes: [outcome/approve, outcome/reject]
    logic: {style: predicate, key: order/total, op: ">=", value: 50}
    mandated_by: authority.marketing/spring-offer
    realized_by: service.orders/checkout

realizations:
  - id: service.shipping/dispatcher
    kind: service
    consumes: [parcel/hazardous, customer/address]
    paths: ["services/dispatch/**"]
