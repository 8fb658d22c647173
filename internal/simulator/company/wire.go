package company

import (
	"fmt"
	"time"
)

// PrincipalJSON is a principal as every list of users spells it.
type PrincipalJSON struct {
	Email      string `json:"emailAddress,omitempty"`
	Name       string `json:"displayName"`
	Identifier string `json:"identifier"`
	GraphID    string `json:"graphId"`
	Type       string `json:"principalType"`
	UserType   string `json:"userType,omitempty"`
}

// JSON returns the principal's wire form.
func (p *Principal) JSON() PrincipalJSON {
	out := PrincipalJSON{Email: p.Email, Name: p.Name, Identifier: p.Identifier(), GraphID: p.ID, Type: p.Type}
	switch {
	case p.Guest:
		out.UserType = "Guest"
	case p.Type == "User":
		out.UserType = "Member"
	}
	return out
}

// SourceJSON is a data source as scans and the datasources calls spell it.
type SourceJSON struct {
	Type      string         `json:"datasourceType"`
	Details   connectionJSON `json:"connectionDetails"`
	ID        string         `json:"datasourceId"`
	GatewayID string         `json:"gatewayId,omitempty"`
}

type connectionJSON struct {
	Server           string `json:"server,omitempty"`
	Database         string `json:"database,omitempty"`
	URL              string `json:"url,omitempty"`
	Path             string `json:"path,omitempty"`
	ConnectionString string `json:"connectionString,omitempty"`
	ExtensionKind    string `json:"extensionDataSourceKind,omitempty"`
	ExtensionPath    string `json:"extensionDataSourcePath,omitempty"`
}

// JSON returns the source's wire form.
func (s *Source) JSON() SourceJSON {
	details := connectionJSON{Server: s.Server, Database: s.Database, URL: s.URL, Path: s.Path, ConnectionString: s.ConnectionString}
	if s.Type == "Extension" {
		details = connectionJSON{ExtensionKind: s.Kind, ExtensionPath: s.Path}
	}
	return SourceJSON{Type: s.Type, Details: details, ID: s.ID, GatewayID: s.GatewayID}
}

// ScheduleJSON is a refresh schedule as scans and refreshables spell it.
type ScheduleJSON struct {
	Days    []string `json:"days"`
	Times   []string `json:"times"`
	Enabled bool     `json:"enabled"`
	Zone    string   `json:"localTimeZoneId"`
	Notify  string   `json:"notifyOption"`
}

// JSON returns the schedule's wire form, which is zero for no schedule.
func (r *Refresh) JSON() ScheduleJSON {
	if r == nil {
		return ScheduleJSON{}
	}
	out := ScheduleJSON{
		Times:   []string{fmt.Sprintf("%02d:%02d", r.At/time.Hour, r.At%time.Hour/time.Minute)},
		Enabled: !r.Disabled, Zone: "UTC", Notify: "MailOnFailure",
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		out.Days = append(out.Days, day.String())
	}
	return out
}

// Type returns the report's reportType.
func (r *Report) Type() string {
	if r.Paginated {
		return "PaginatedReport"
	}
	return "PowerBIReport"
}

// OwnerEmail returns the owner's address, or nothing if no owner is recorded.
func (i *Item) OwnerEmail() string {
	if i.Owner == nil {
		return ""
	}
	return i.Owner.Email
}

func (i *Item) ownerID() string {
	if i.Owner == nil {
		return ""
	}
	return i.Owner.ID
}

// Zoneless writes a time as most of the service does: in UTC without saying
// so, and with as many decimals as it needs. The zero time is left blank.
func Zoneless(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.9999999")
}

// Zoned writes a time in UTC with milliseconds and a Z.
func Zoned(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

func mapped[T, U any](list []T, convert func(T) U) []U {
	out := make([]U, len(list))
	for i, v := range list {
		out[i] = convert(v)
	}
	return out
}
