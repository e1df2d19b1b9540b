decisions:
  - id: decision.identity/session-cookie
    form: choice
    title: Keep sessions on the server
    status: superseded
    date: 2023-04-01
    ended: 2025-01-10
    retirement_reason: Every request waited on the session store.
    domain: identity
    outcomes: [session/server-side, session/signed-token]
    chosen: session/server-side

  - id: decision.identity/token-format
    form: choice
    title: Sessions are signed tokens
    status: active
    date: 2025-01-10
    kind: API_CONTRACT
    domain: identity
    layer: architecture
    outcomes: [session/server-side, session/signed-token]
    chosen: session/signed-token
    claims: {identity.session: signed-token}
    supersedes: decision.identity/session-cookie
    mandated_by: authority.security/session-standard
    realized_by: service.identity/sign-in

  - id: decision.identity/step-up
    question: Does this sign-in need a second factor?
    status: active
    date: 2024-05-01
    aspects: [domain/identity, decision/screening]
    inputs: [device/known]
    outcomes: [outcome/approve, outcome/challenge]
    logic: {style: predicate, key: device/known, op: equals, value: true}
    depends_on: decision.identity/session-cookie
    mitigates: risk.identity/account-takeover
    realized_by: service.identity/sign-in

  - id: decision.privacy/erasure
    question: Can this customer's data be erased now?
    status: active
    date: 2023-06-01
    aspects: [domain/privacy, decision/eligibility, data/personal]
    inputs: [customer/open-orders]
    outcomes: [outcome/approve, outcome/refer]
    logic: {style: predicate, key: customer/open-orders, op: equals, value: 0}
    mandated_by: authority.eu/gdpr
    mitigates: risk.privacy/over-retention
    realized_by: job.privacy/eraser

  - id: decision.support/ticket-triage
    question: Can this message be answered without a person?
    status: active
    date: 2025-04-01
    aspects: [domain/support, decision/routing, data/personal]
    inputs: [ticket/text]
    outcomes: [outcome/approve, outcome/refer]
    logic:
      style: llm
      instruction: Approve questions about delivery times. Refer anything about money or safety.
    realized_by: prompt.support/triage

realizations:
  - {id: service.identity/sign-in, kind: service, paths: ["services/sign-in/**"]}
  - {id: job.privacy/eraser, kind: function, consumes: [customer/open-orders]}
  - {id: prompt.support/triage, kind: prompt, consumes: [ticket/text]}

# An annotation adds to a record without editing it.
annotations:
  - target: adr.larkspur/0003-keep-orders-in-postgresql
    aspects: [data/personal]
    mandated_by: authority.eu/gdpr
