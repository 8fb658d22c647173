package config

// Change is how changes are requested.
type Change struct {
	// StaleHours is the age past which a request warns of its scan.
	StaleHours int `yaml:"stale_hours"`
	// RecentDays is how long a completed request still counts as having declared its change.
	RecentDays int `yaml:"recent_days"`
	// RepeatMinutes is how long the same message about the same change is not sent again.
	RepeatMinutes int `yaml:"repeat_minutes"`
}

func defaultChange() Change { return Change{StaleHours: 24, RecentDays: 14, RepeatMinutes: 10} }

func (c *Change) validate() *mistake {
	const hoursInYear, mostDays, minutesInWeek = 365 * 24, 365, 7 * 24 * 60
	switch {
	case c.StaleHours < 1 || c.StaleHours > hoursInYear:
		return mistakeAt("stale_hours", "give a number of hours from 1 to %d, such as 24", hoursInYear)
	case c.RecentDays > mostDays:
		return mistakeAt("recent_days", "it can be %d at most; 0 counts only open requests", mostDays)
	case c.RepeatMinutes < 1 || c.RepeatMinutes > minutesInWeek:
		return mistakeAt("repeat_minutes", "give a number of minutes from 1 to %d, such as 10", minutesInWeek)
	}
	return nil
}
