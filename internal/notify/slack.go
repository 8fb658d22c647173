package notify

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// Slack's limits on a message. It refuses a large one whose blocks are each within theirs.
const (
	slackBlocks  = 50
	slackSection = 3000
	slackBytes   = 12_000
)

func (s *setup) slack() (channel, error) {
	e, err := s.endpoint(Slack, s.Notify.Slack.URLFile)
	if e == nil {
		return nil, err
	}
	return &chat{e, everySecond, slackPost}, nil
}

type (
	slackMessage struct {
		// Text is what a notification shows.
		Text        string       `json:"text"`
		Markup      bool         `json:"mrkdwn"`
		UnfurlLinks bool         `json:"unfurl_links"`
		Blocks      []slackBlock `json:"blocks"`
	}
	slackBlock struct {
		Type string     `json:"type"`
		Text *slackText `json:"text,omitempty"`
	}
	slackText struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Emoji *bool  `json:"emoji,omitempty"`
	}
)

// slackEscaper keeps a name from pinging a channel or faking a link.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func slackPost(p post) (body []byte, fits bool) {
	blocks := []slackBlock{plainSection(p.heading)}
	for _, n := range p.notices {
		blocks = append(blocks, slackBlock{Type: "divider"}, plainSection(strings.Join(append([]string{n.Subject}, n.Lines...), "\n")))
		if n.Link != "" {
			blocks = append(blocks, slackBlock{"section", &slackText{Type: "mrkdwn", Text: "<" + slackEscaper.Replace(n.Link) + "|Open>"}})
		}
	}
	if p.footer != "" {
		blocks = append(blocks, plainSection(p.footer))
	}
	for _, block := range blocks {
		if block.Text != nil && utf8.RuneCountInString(block.Text.Text) > slackSection {
			return nil, false
		}
	}
	body, err := json.Marshal(slackMessage{Text: slackEscaper.Replace(p.heading + ": " + p.notices[0].Subject), Blocks: blocks})
	return body, err == nil && len(blocks) <= slackBlocks && len(body) <= slackBytes
}

// plainSection is not read as markup, which has no escape for * and _.
func plainSection(text string) slackBlock {
	return slackBlock{"section", &slackText{Type: "plain_text", Text: slackEscaper.Replace(text), Emoji: new(bool)}}
}
