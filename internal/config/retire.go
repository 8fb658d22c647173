package config

import "strings"

// DomainPlaceholder stands for a model's domain in Retire.Workspace.
const DomainPlaceholder = "<Domain>"

// Retire is how models are retired.
type Retire struct {
	// QuietDays are the fully collected days without use that must follow the last dependant's leaving.
	QuietDays int `yaml:"quiet_days"`
	// FreshDays is how old the scans and the activity log may be when a model is called safe to delete.
	FreshDays int `yaml:"fresh_days"`
	// Workspace names the one to which deprecated models move. If it is empty, they stay where they are.
	Workspace string `yaml:"workspace"`
}

func defaultRetire() Retire {
	return Retire{QuietDays: 30, FreshDays: 3, Workspace: DomainPlaceholder + "-Deprecated"}
}

func (r *Retire) validate() *mistake {
	switch {
	case r.QuietDays < 1 || r.QuietDays > 730:
		return mistakeAt("quiet_days", "give a number of days from 1 to 730; 30 covers a month end")
	case r.FreshDays < 1 || r.FreshDays > 31:
		return mistakeAt("fresh_days", "give a number of days from 1 to 31")
	case strings.ContainsAny(strings.ReplaceAll(r.Workspace, DomainPlaceholder, ""), "<>"):
		return mistakeAt("workspace", "only %s is filled in; write a name like %[1]s-Deprecated, or \"\" for no move", DomainPlaceholder)
	}
	return nil
}
