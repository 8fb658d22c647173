package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
	"github.com/headwater-bi/headwater/internal/microsoft/graph"
	"github.com/headwater-bi/headwater/internal/microsoft/signin"
)

// graphRoom keeps a request under Graph's 4 MB once its files are encoded.
const graphRoom = 5 << 19

func (s *setup) cloud() (microsoft.Cloud, error) {
	cloud, err := microsoft.CloudNamed(s.Network.Cloud)
	if err == nil && s.Network.APIURL != "" {
		cloud, err = cloud.WithAPIURL(s.Network.APIURL)
	}
	cloud.Authority = cmp.Or(s.Network.Authority, cloud.Authority)
	return cloud, err
}

// signIn uses the identity that collects. neededBy names the setting that asks for it.
func (s *setup) signIn(neededBy string) (microsoft.TokenSource, error) {
	if s.tokens != nil {
		return s.tokens, nil
	}
	who := s.SignIn
	method := signin.Method(who.Method)
	if method == "" || method == signin.ReadyToken || method == signin.DeviceCode {
		return nil, fmt.Errorf("%s needs a sign-in that gets its own tokens unattended: set sign_in.method to client-secret, "+
			"certificate, managed-identity, workload-identity or azure-cli", neededBy)
	}
	cloud, err := s.cloud()
	if err != nil {
		return nil, err
	}
	identity := signin.Settings{Method: method, TenantID: who.TenantID, ClientID: who.ClientID}
	identity.SecretFile, identity.CertificateFile, identity.FederatedTokenFile = who.SecretFile, who.CertificateFile, who.FederatedTokenFile
	return signin.New(cloud, identity, signin.Options{Transport: s.transport})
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
	tokens, err := s.signIn("notify.graph.mailbox")
	if err != nil {
		return nil, err
	}
	options := microsoft.Options{Tokens: tokens, Transport: s.transport, HeaderTimeout: s.timeout(), IdleTimeout: s.timeout()}
	if options.Cloud, err = s.cloud(); err != nil {
		return nil, err
	}
	transport, err := microsoft.New(options)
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
