package config

// Notify is how people are told.
type Notify struct{}

func defaultNotify() Notify { return Notify{} }
