package config

// Approvals is what all requests share.
type Approvals struct {
	// Roles lists the people in each named role that a step can wait on.
	Roles map[string][]string `yaml:"roles"`
	// DecideDays is how long a person has for a step that sets no deadline of its own. 0 is for ever.
	DecideDays int `yaml:"decide_days"`
	// RemindDays is the time between reminders. 0 sends none.
	RemindDays int `yaml:"remind_days"`
	// EscalateTo are told when a deadline passes.
	EscalateTo []string `yaml:"escalate_to"`
	// DigestMinutes is how long a notice waits for others to the same person.
	DigestMinutes int `yaml:"digest_minutes"`
}

func defaultApprovals() Approvals { return Approvals{DecideDays: 10, RemindDays: 3} }

func (a *Approvals) validate() *mistake {
	const mostDays = 3650
	switch {
	case a.DecideDays > mostDays:
		return mistakeAt("decide_days", "it can be %d at most; 0 sets no deadline", mostDays)
	case a.RemindDays > mostDays:
		return mistakeAt("remind_days", "it can be %d at most; 0 sends no reminders", mostDays)
	case a.DigestMinutes > 7*24*60:
		return mistakeAt("digest_minutes", "it can be %d, a week, at most", 7*24*60)
	}
	for role, people := range a.Roles {
		if wrong := checkAddresses("roles."+role, people); wrong != nil {
			return wrong
		}
	}
	return checkAddresses("escalate_to", a.EscalateTo)
}
