package notify

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"mime"
	netmail "net/mail"
	"slices"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/headwater-bi/headwater/internal/config"
)

// mailRoom stays under the usual 25 MB a message once it is encoded.
const mailRoom = 15 << 20

// Letter is a digest as mail.
type Letter struct {
	From, To, Subject string
	// MessageID is without its angle brackets.
	MessageID   string
	Text, HTML  string
	Attachments []Attachment
}

// letters writes them.
type letters struct {
	templates     templates
	from, replyTo *netmail.Address
}

func newLetters(n config.Notify) (l *letters, err error) {
	l = &letters{}
	from := n.From
	for _, mailbox := range []string{n.Graph.Mailbox, n.SMTP.User} {
		if from == "" && strings.Contains(mailbox, "@") {
			from = mailbox
		}
	}
	if from == "" && n.SMTP.Host != "" {
		return nil, fmt.Errorf("notify.from is needed to send through %s: give the address that mail should come from", n.SMTP.Host)
	}
	if l.from, err = settingAddress("from", cmp.Or(from, "Headwater <headwater@headwater.invalid>")); err != nil {
		return nil, err
	}
	if n.ReplyTo != "" {
		if l.replyTo, err = settingAddress("reply_to", n.ReplyTo); err != nil {
			return nil, err
		}
	}
	l.templates, err = loadTemplates(n.Templates)
	return l, err
}

func settingAddress(key, text string) (*netmail.Address, error) {
	address, err := netmail.ParseAddress(text)
	if err != nil {
		return nil, fmt.Errorf("notify.%s: %q is not an address like Headwater <headwater@example.com>", key, text)
	}
	return address, nil
}

func (l *letters) write(m message) (Letter, error) {
	filled := map[string]string{}
	for _, name := range templateFiles {
		var err error
		if filled[name], err = l.templates.fill(name, page{m.To, m.Notices, len(m.Notices) - 1}); err != nil {
			return Letter{}, err
		}
	}
	letter := Letter{
		From: l.from.Address, To: m.To, Subject: shorten(oneLine(filled[subjectFile])),
		MessageID: m.id + l.from.Address[strings.LastIndex(l.from.Address, "@"):], Text: filled[textFile], HTML: filled[htmlFile],
	}
	for _, n := range m.Notices {
		letter.Attachments = append(letter.Attachments, n.Attachments...)
	}
	return letter, nil
}

// recipient reads one mail address.
func recipient(to string) (*netmail.Address, *Error) {
	address, err := netmail.ParseAddress(to)
	if err != nil {
		return nil, permanent("%q is not a mail address", shorten(to))
	}
	return address, nil
}

// compose leaves out the To header if to is nil.
func (l *letters) compose(m message, to *netmail.Address) (*mail.Msg, *Error) {
	letter, err := l.write(m)
	if err != nil {
		return nil, badSetUp("%v", err)
	}
	msg := mail.NewMsg(mail.WithNoDefaultUserAgent())
	msg.FromMailAddress(l.from)
	if to != nil {
		msg.ToMailAddress(to)
	}
	if l.replyTo != nil {
		msg.ReplyToMailAddress(l.replyTo)
	}
	msg.Subject(literalHeader(letter.Subject))
	msg.SetMessageIDWithValue(letter.MessageID)
	// These two keep out-of-office replies away.
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	msg.SetGenHeader(mail.HeaderXAutoResponseSuppress, "OOF, AutoReply")
	msg.SetBodyString(mail.TypeTextPlain, letter.Text)
	msg.AddAlternativeString(mail.TypeTextHTML, letter.HTML)
	for _, a := range letter.Attachments {
		msg.AttachReadSeeker(a.Name, bytes.NewReader(a.Content), mail.WithFileContentType(mail.ContentType(a.ContentType)))
	}
	return msg, nil
}

// literalHeader encodes text that looks encoded already, which a mail reader would otherwise decode into something else.
func literalHeader(text string) string {
	if !strings.Contains(text, "=?") {
		return text
	}
	const runesInWord = 11 // of up to four bytes each, within an encoded word's 75 characters
	var words []string
	for part := range slices.Chunk([]rune(text), runesInWord) {
		words = append(words, "=?UTF-8?b?"+base64.StdEncoding.EncodeToString([]byte(string(part)))+"?=")
	}
	return strings.Join(words, " ")
}

func mediaType(given string) string {
	kind, parameters, err := mime.ParseMediaType(given)
	if err != nil {
		return "application/octet-stream"
	}
	return mime.FormatMediaType(kind, parameters)
}
