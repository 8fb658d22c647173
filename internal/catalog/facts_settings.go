package catalog

import (
	"cmp"
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
)

// SettingSummary counts the tenant settings.
type SettingSummary struct {
	Settings *int `json:"settings"`
}

// Narrate counts the settings.
func (s SettingSummary) Narrate() []string { return narrateCount(s.Settings, "tenant setting") }

// SettingRow is one tenant setting. With no groups in EnabledFor, it applies to everyone.
type SettingRow struct {
	Name        string            `json:"name" table:"Setting"`
	Enabled     *bool             `json:"enabled"`
	State       string            `json:"-" table:"State"`
	EnabledFor  []SecurityGroup   `json:"enabled_for" table:"Only for,omitempty"`
	ExcludedFor []SecurityGroup   `json:"excluded_for" table:"Except,omitempty"`
	Title       answer.Text       `json:"title" table:"Title"`
	Section     answer.Text       `json:"section"`
	Properties  []SettingProperty `json:"properties"`
}

// SecurityGroup is a group that a setting names.
type SecurityGroup struct {
	ID   string      `json:"id"`
	Name answer.Text `json:"name"`
}

func (g SecurityGroup) String() string { return cmp.Or(string(g.Name), g.ID) }

// SettingProperty is a value that goes with a setting. It is text whatever its type, and may be empty.
type SettingProperty struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (p SettingProperty) String() string { return p.Name + "=" + p.Value }

// ListSettings lists the tenant settings by section.
func ListSettings(ctx context.Context, s Scope, _ NoParams) (answer.Answer[SettingSummary, SettingRow], error) {
	settings, err := s.TenantSettings(ctx)
	a := newFactAnswer[SettingSummary, SettingRow](settings.Coverage, estate.TenantSettings)
	group := func(p estate.Principal) SecurityGroup { return SecurityGroup{p.ID, answer.Text(p.Name)} }
	a.Rows = convert(settings.Entries, func(t estate.TenantSetting) SettingRow {
		return SettingRow{
			Name: t.Name, Enabled: t.Enabled, State: inWords(t.Enabled, "on", "off"), Title: answer.Text(t.Title), Section: answer.Text(t.Section),
			EnabledFor: convert(t.EnabledFor, group), ExcludedFor: convert(t.ExcludedFor, group),
			Properties: convert(t.Properties, func(p estate.SettingProperty) SettingProperty { return SettingProperty(p) }),
		}
	})
	slices.SortFunc(a.Rows, func(x, y SettingRow) int {
		return cmp.Or(CompareNames(x.Section, y.Section), CompareNames(x.Name, y.Name))
	})
	a.Summary.Settings = settings.count(len(a.Rows))
	return a, err
}
