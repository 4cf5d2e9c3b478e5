"""Keys, and sending transactions: fees, the journal, and the sender that every role shares."""
