// Package notify sends digests of notices by mail, chat or webhook. It keeps nothing and never
// tries again by itself: its caller paces by Limits, and retries as each *Error says.
package notify

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// Notice is one thing that one person should know. All of it is plain text.
type Notice struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	// To is the person's mail address.
	To      string `json:"to"`
	Subject string `json:"subject"`
	// Lines are the paragraphs of the body.
	Lines []string `json:"lines"`
	// Link is a page to open. Anything but a whole http or https address is left out.
	Link        string       `json:"link,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
}

// Attachment is a file that goes with a notice, where the channel can carry it.
type Attachment struct {
	Name        string `json:"name"`
	ContentType string `json:"content_type"`
	Content     []byte `json:"content"`
}

// Digest is one message to one person.
type Digest struct {
	// ID must be the same at each attempt, and differ between digests.
	ID      string   `json:"id"`
	To      string   `json:"to"`
	Notices []Notice `json:"notices"`
}

// key names the digest to a receiver, whatever characters its ID has. The notices count too, so
// that a digest which has grown, or one from a store that was started afresh, is not dropped as a repeat.
func (d Digest) key() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", d.ID, strings.ToLower(d.To))
	for _, n := range d.Notices {
		fmt.Fprintf(hash, " %q %q", n.ID, n.Subject)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// tidied returns a copy fit for any channel. Attachments that do not fit in room bytes give way to a line that says so.
func (d Digest) tidied(room int) Digest {
	tidy := Digest{ID: d.ID, To: oneLine(d.To)}
	for _, n := range d.Notices {
		t := Notice{ID: n.ID, Kind: n.Kind, To: tidy.To, Subject: oneLine(n.Subject), Lines: []string{}, Link: webLink(n.Link)}
		for _, line := range n.Lines {
			t.Lines = append(t.Lines, printable(line))
		}
		for _, a := range n.Attachments {
			a.Name, a.ContentType = oneLine(a.Name), mediaType(a.ContentType)
			if len(a.Content) >= room {
				t.Lines = append(t.Lines, fmt.Sprintf("The file %s could not be sent this way.", a.Name))
				continue
			}
			room -= len(a.Content)
			t.Attachments = append(t.Attachments, a)
		}
		tidy.Notices = append(tidy.Notices, t)
	}
	return tidy
}

// printable drops control characters, and those that reverse the direction of what follows.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069' {
			return -1
		}
		return r
	}, strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// shorten cuts text to what a subject or heading can hold.
func shorten(text string) string {
	const most = 200
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// webLink returns the link with nothing in it that markup could take for its end, or "".
func webLink(link string) string {
	u, err := url.Parse(link)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return ""
	}
	return strings.NewReplacer(" ", "%20", "<", "%3C", ">", "%3E", "|", "%7C", `"`, "%22").Replace(u.String())
}
