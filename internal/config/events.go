package config

import (
	"errors"
	"path/filepath"
)

// The ways in which viewers can be kept.
const (
	ViewersByName      = "names"
	ViewersByPseudonym = "pseudonyms"
	ViewersNotKept     = "none"
)

// Privacy says how the people who view content are kept, and for how long.
type Privacy struct {
	Viewers string `yaml:"viewers" choices:"names pseudonyms none"`
	// Key is the absolute path of the file that holds the masking key.
	Key string `yaml:"key"`
	// EventDays and RollupDays are how long events and their roll-ups are kept. 0 is for ever.
	EventDays  int `yaml:"event_days"`
	RollupDays int `yaml:"rollup_days"`
}

// Usage tunes how use is measured.
type Usage struct {
	// IdleMinutes without reading end a session.
	IdleMinutes int `yaml:"idle_minutes"`
}

func defaultPrivacy() Privacy { return Privacy{Viewers: ViewersByName} }
func defaultUsage() Usage     { return Usage{IdleMinutes: 30} }

// KeyFile returns the configured file, else the one in the user's configuration folder.
func (p Privacy) KeyFile() (string, error) {
	switch settings := DefaultFile(); {
	case filepath.IsAbs(p.Key):
		return p.Key, nil
	case p.Key != "":
		// The value is not quoted, since it may be the key itself.
		return "", errors.New("privacy.key (HEADWATER_PRIVACY_KEY) must be the full path of the key's file")
	case settings != "":
		return filepath.Join(filepath.Dir(settings), "privacy.key"), nil
	}
	return "", errors.New("there is no configuration folder to keep the privacy key in; name a file with HEADWATER_PRIVACY_KEY")
}
