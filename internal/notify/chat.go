package notify

import (
	"context"
	"fmt"
	"time"
)

// chat posts to a channel that everyone in it can read, so each post says whom it is for.
type chat struct {
	*endpoint
	rates []Rate
	// encode reports false if the post is too large for the service.
	encode func(post) (body []byte, fits bool)
}

// post is as much of a digest as is shown.
type post struct {
	heading string
	notices []Notice
	// footer says what was left out, if anything was.
	footer string
}

const (
	// chatNotices is a number whose subjects and links fit in either service.
	chatNotices = 10
	longestLink = 1000
	// No post has room for more than these, so the search for what fits starts at them.
	mostNotices, mostCharacters = 50, 16_000
)

func (c *chat) limits() Limits { return Limits{Rates: c.rates, Notices: chatNotices} }

// send shortens the notices' text until the post fits, and only then leaves notices out. Several
// posts would not do: if the second failed, the first would be repeated.
func (c *chat) send(ctx context.Context, m message) *Error {
	for count, characters := min(len(m.Notices), mostNotices), mostCharacters; count > 0; {
		if body, fits := c.encode(abridge(m.Digest, count, characters)); fits {
			return c.post(ctx, body, nil)
		}
		if characters > 0 {
			characters /= 2
		} else {
			count--
		}
	}
	return permanent("not even one notice fits in a post")
}

// abridge keeps the first count notices, and so many characters of each one's text.
func abridge(d Digest, count, characters int) post {
	p := post{heading: "For " + shorten(d.To)}
	for _, n := range d.Notices[:count] {
		n.Subject, n.Lines = shorten(n.Subject), firstLines(n.Lines, characters)
		if len(n.Link) > longestLink {
			n.Link = ""
		}
		p.notices = append(p.notices, n)
	}
	if rest := len(d.Notices) - count; rest > 0 {
		p.footer = fmt.Sprintf("And %d more that did not fit here.", rest)
	}
	return p
}

func firstLines(lines []string, characters int) (kept []string) {
	for _, line := range lines {
		length := len([]rune(line))
		if length > characters {
			return append(kept, string([]rune(line)[:characters])+"… (shortened)")
		}
		if length > 0 { // Both services refuse empty text.
			kept, characters = append(kept, line), characters-length
		}
	}
	return kept
}

var everySecond = []Rate{{1, time.Second}}
