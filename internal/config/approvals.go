package config

// Approvals is what all requests share.
type Approvals struct{}

func defaultApprovals() Approvals { return Approvals{} }
