package graph

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// Mail is one message to one person.
type Mail struct {
	// MessageID is the Internet message id, in its angle brackets.
	MessageID     string
	To, ReplyTo   string
	Subject, HTML string
	Attachments   []Attachment
}

// Attachment is a file sent with a Mail. Graph takes about 3 MB in all.
type Attachment struct {
	Name        string `json:"name"`
	ContentType string `json:"contentType"`
	Content     []byte `json:"contentBytes"`
}

type (
	wireMail struct {
		MessageID   string           `json:"internetMessageId"`
		Subject     string           `json:"subject"`
		Body        wireBody         `json:"body"`
		To          []wireRecipient  `json:"toRecipients"`
		ReplyTo     []wireRecipient  `json:"replyTo,omitempty"`
		Attachments []wireAttachment `json:"attachments,omitempty"`
	}
	wireBody struct {
		ContentType string `json:"contentType"`
		Content     string `json:"content"`
	}
	wireRecipient struct {
		Email struct {
			Address string `json:"address"`
		} `json:"emailAddress"`
	}
	wireAttachment struct {
		Type string `json:"@odata.type"`
		Attachment
	}
)

func recipients(address string) []wireRecipient {
	if address == "" {
		return nil
	}
	var r wireRecipient
	r.Email.Address = address
	return []wireRecipient{r}
}

// SendMail sends from a mailbox, once: see microsoft.Client.DoUnrepeated. It needs Mail.Send.
func (c *Client) SendMail(ctx context.Context, mailbox string, m Mail) error {
	message := wireMail{MessageID: m.MessageID, Subject: m.Subject, Body: wireBody{"HTML", m.HTML}, To: recipients(m.To), ReplyTo: recipients(m.ReplyTo)}
	for _, a := range m.Attachments {
		message.Attachments = append(message.Attachments, wireAttachment{"#microsoft.graph.fileAttachment", a})
	}
	body, err := json.Marshal(struct {
		Message wireMail `json:"message"`
	}{message})
	if err != nil {
		return err
	}
	_, err = c.transport.DoUnrepeated(ctx, microsoft.Call{
		API: microsoft.Graph, Path: "/v1.0/" + userPath(mailbox) + "/sendMail", Body: body,
		Quota: microsoft.Quota{Name: "mail"}, Check: isAcceptance,
	})
	return err
}

// userPath quotes a name that starts with $, which would otherwise read as an OData keyword.
func userPath(name string) string {
	if strings.HasPrefix(name, "$") {
		return "users('" + url.PathEscape(strings.ReplaceAll(name, "'", "''")) + "')"
	}
	return "users/" + url.PathEscape(name)
}

// isAcceptance tells Graph's empty reply from a page that a proxy put in its place.
func isAcceptance(body []byte) error {
	if strings.HasPrefix(strings.TrimSpace(string(body)), "<") {
		return errors.New("a web page came instead of an acceptance")
	}
	return nil
}
