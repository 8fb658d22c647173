package config

import (
	"strings"
	"time"
)

// DefaultListen is where the server listens unless told otherwise.
const DefaultListen = "127.0.0.1:8470"

// Server is how the web application is served.
type Server struct {
	Listen string `yaml:"listen"`
	// PublicURL is the address that people open. Its path is the prefix of every page.
	PublicURL string `yaml:"public_url"`
	// Hosts are other names under which the server may be asked, such as the one that a monitor uses.
	Hosts []string `yaml:"hosts"`
	// TrustedProxies are the addresses or ranges whose X-Forwarded-For and X-Forwarded-Host are believed.
	TrustedProxies []string      `yaml:"trusted_proxies"`
	TLS            TLS           `yaml:"tls"`
	OIDC           OIDC          `yaml:"oidc"`
	SessionLife    time.Duration `yaml:"session_life"`
	// RequestsPerSecond is each client's share. 0 is no limit.
	RequestsPerSecond int      `yaml:"requests_per_second"`
	UploadMB          int      `yaml:"upload_mb"`
	Schedule          Schedule `yaml:"schedule"`
	LogFormat         string   `yaml:"log_format" choices:"text json"`
	LogLevel          string   `yaml:"log_level" choices:"debug info warn error"`
}

// TLS names the PEM files with which the server speaks HTTPS itself.
type TLS struct {
	CertificateFile string `yaml:"certificate_file" path:"true"`
	KeyFile         string `yaml:"key_file" path:"true"`
}

// OIDC is the Entra ID application through which people sign in.
type OIDC struct {
	TenantID   string `yaml:"tenant_id"`
	ClientID   string `yaml:"client_id"`
	SecretFile string `yaml:"secret_file" path:"true"`
	// DefaultRole is for people of the tenant who have no other. Left empty, they are not let in.
	DefaultRole string     `yaml:"default_role" choices:"reader steward certifier administrator"`
	Groups      RoleGroups `yaml:"groups"`
}

// IsSet reports whether sign-in through Entra ID was asked for.
func (o OIDC) IsSet() bool { return o.TenantID != "" || o.ClientID != "" }

// RoleGroups lists the object ids of the groups whose members hold each role.
type RoleGroups struct {
	Reader        []string `yaml:"reader"`
	Steward       []string `yaml:"steward"`
	Certifier     []string `yaml:"certifier"`
	Administrator []string `yaml:"administrator"`
}

// ScheduleOff stands in place of a schedule, and leaves the work to be started by hand.
const ScheduleOff = "off"

// Schedule says when the server collects, in cron or NCRONTAB.
type Schedule struct {
	Inventory string `yaml:"inventory"`
	Activity  string `yaml:"activity"`
	TimeZone  string `yaml:"time_zone"`
}

// ReadScanSchedule lets PBI_SCAN_SCHEDULE beat the file, though not the setting's own variable.
func (s *Schedule) ReadScanSchedule(getenv func(string) string) {
	text := strings.Trim(getenv("PBI_SCAN_SCHEDULE"), " \t\r\n\"'")
	if text == "" || getenv(envPrefix+"SERVER_SCHEDULE_INVENTORY") != "" {
		return
	}
	if len(strings.Fields(text)) == 5 {
		text = "0 " + text // the variable is NCRONTAB even without seconds
	}
	s.Inventory = text
}

func defaultServer() Server {
	return Server{
		Listen: DefaultListen, SessionLife: 12 * time.Hour, RequestsPerSecond: 200, UploadMB: 1024,
		Schedule:  Schedule{Inventory: "0 2 * * *", Activity: "15 * * * *", TimeZone: "UTC"},
		LogFormat: "text", LogLevel: "info",
	}
}
