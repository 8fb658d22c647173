package notify

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/graph"
	"github.com/headwater-bi/headwater/internal/microsoft/session"
	"github.com/headwater-bi/headwater/internal/microsoft/signin"
)

// graphRoom keeps a request under Graph's 4 MB once its files are encoded.
const graphRoom = 5 << 19

// signIn uses the identity that collects. neededBy names the setting that asks for it.
func (s *setup) signIn(neededBy string) (*session.Session, error) {
	if method := signin.Method(s.SignIn.Method); s.tokens == nil && (method == "" || method == signin.ReadyToken || method == signin.DeviceCode) {
		return nil, fmt.Errorf("%s needs a sign-in that gets its own tokens unattended: set sign_in.method to client-secret, "+
			"certificate, managed-identity, workload-identity or azure-cli", neededBy)
	}
	return session.Open(s.Settings, session.Outside{Transport: s.transport, Tokens: s.tokens})
}

// exchangeScope is what a token for SMTP is asked for.
func exchangeScope(cloud string) string {
	switch cloud {
	case "gcc-high", "dod":
		return "https://outlook.office365.us/.default"
	case "china":
		return "https://partner.outlook.cn/.default"
	}
	return "https://outlook.office365.com/.default"
}

// graphMailbox sends by Graph's sendMail.
type graphMailbox struct {
	client  *graph.Client
	mailbox string
	letters *letters
}

func (s *setup) graph() (channel, error) {
	if s.Notify.Graph.Mailbox == "" {
		return nil, nil
	}
	signedIn, err := s.signIn("notify.graph.mailbox")
	if err != nil {
		return nil, err
	}
	transport, err := signedIn.Client(microsoft.Options{})
	return &graphMailbox{graph.New(transport), s.Notify.Graph.Mailbox, s.letters}, err
}

// Exchange's limits on a mailbox are far tighter than Graph's own.
func (*graphMailbox) limits() Limits {
	return Limits{Rates: []Rate{{30, time.Minute}, {10_000, 24 * time.Hour}}, AttachmentBytes: graphRoom}
}

func (g *graphMailbox) send(ctx context.Context, m message) *Error {
	to, failure := recipient(m.To)
	if failure != nil {
		return failure
	}
	letter, err := g.letters.write(m)
	if err != nil {
		return badSetUp("%v", err)
	}
	mail := graph.Mail{MessageID: "<" + letter.MessageID + ">", To: to.Address, Subject: letter.Subject, HTML: letter.HTML}
	if g.letters.replyTo != nil {
		mail.ReplyTo = g.letters.replyTo.Address
	}
	for _, a := range letter.Attachments {
		mail.Attachments = append(mail.Attachments, graph.Attachment(a))
	}
	if err := g.client.SendMail(ctx, g.mailbox, mail); err != nil {
		return microsoftFailure(err)
	}
	return nil
}

func microsoftFailure(err error) *Error {
	if throttle, ok := errors.AsType[*microsoft.QuotaError](err); ok {
		return &Error{Cause: err.Error(), RetryAfter: time.Until(throttle.Until)}
	}
	if refusal, ok := errors.AsType[*microsoft.SignInError](err); ok {
		if refusal.Temporary {
			return &Error{Cause: err.Error(), RetryAfter: refusal.RetryAfter}
		}
		return badSetUp("%v", err)
	}
	refusal, answered := errors.AsType[*microsoft.Error](err)
	switch {
	case errors.Is(err, microsoft.ErrNotAuthorized):
		return badSetUp("%v; the application needs Mail.Send for this mailbox", err)
	case errors.Is(err, microsoft.ErrNotFound):
		return badSetUp("%v; check notify.graph.mailbox", err)
	case answered && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusRequestEntityTooLarge):
		return permanent("%v", err)
	}
	return passing("%v", err)
}
