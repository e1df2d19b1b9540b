"""Decision bundles: their items, the packet, the budget and the unknowns ledger."""
