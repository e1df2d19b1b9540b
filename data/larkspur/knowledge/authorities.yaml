authorities:
  - id: authority.eu/gdpr
    title: GDPR
    kind: regulation
    statement: Personal data is kept no longer than needed, and erased on request.
    source: Regulation (EU) 2016/679, articles 5 and 17
  - id: authority.eu/psd2
    title: Strong customer authentication
    kind: regulation
    statement: An online payment needs two factors unless an exemption applies.
    source: Directive (EU) 2015/2366, article 97
  - id: authority.transport/dangerous-goods
    title: Dangerous goods rules
    kind: regulation
    statement: Gas cartridges and large lithium batteries travel by road only.
    source: Carrier terms, annex C
  - id: authority.finance/refund-policy
    title: Refund policy
    kind: policy
    statement: Large refunds get a second look.
    source: Finance handbook 4.2
  - id: authority.security/session-standard
    title: Session standard
    kind: protocol
    statement: Every service can verify a session without calling another.
    source: Security handbook 2.1
  - id: authority.marketing/spring-offer
    title: Spring delivery offer
    kind: policy
    status: revoked
    statement: Orders of 50 euros or more ship free.
    revocation_reason: Carrier prices rose, and the offer lost money on bulky goods.
