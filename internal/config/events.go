package config

// Privacy says how the people who view content are kept.
type Privacy struct {
	Viewers string `yaml:"viewers" choices:"names pseudonyms none"`
}

// Usage tunes how use is measured.
type Usage struct{}

func defaultPrivacy() Privacy { return Privacy{Viewers: "names"} }
func defaultUsage() Usage     { return Usage{} }
