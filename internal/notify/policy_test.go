package notify

import (
	"testing"

	"github.com/wneessen/go-mail"

	"github.com/headwater-bi/headwater/internal/config"
)

func TestOnlyLoopbackMayGoWithoutEncryption(t *testing.T) {
	for host, want := range map[string]mail.TLSPolicy{
		"mail.example": mail.TLSMandatory, "localhost.example:25": mail.TLSMandatory, "192.0.2.1": mail.TLSMandatory,
		"localhost": mail.TLSOpportunistic, "[::1]:25": mail.TLSOpportunistic,
	} {
		m := &mailServer{SMTP: config.SMTP{Host: host}}
		if err := m.settleAddress(); err != nil || m.policy() != want {
			t.Errorf("%s: %v, %v", host, m.policy(), err)
		}
	}
}
