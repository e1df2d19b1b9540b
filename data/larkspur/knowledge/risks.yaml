risks:
  - {id: risk.payments/refund-fraud, title: Refunds paid to a fraudster, severity: high}
  - {id: risk.payments/stolen-card, title: Orders paid with a stolen card, severity: high}
  - {id: risk.identity/account-takeover, title: A stranger signs in as a customer, severity: high}
  - {id: risk.privacy/over-retention, title: Personal data outlives its purpose, severity: medium}
  - {id: risk.shipping/fire-in-transit, title: A parcel catches fire on a plane, severity: high}
  - {id: risk.orders/overselling, title: The last tent is sold twice, severity: medium}
