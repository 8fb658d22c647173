package config

// Certify is how items are certified.
type Certify struct{}

func defaultCertify() Certify { return Certify{} }
