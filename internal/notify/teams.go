package notify

import (
	"encoding/json"
	"errors"
	"strings"
)

// teamsBytes leaves room under Teams' 28 KB for what the workflow wraps around the card.
const teamsBytes = 20_000

func (s *setup) teams() (channel, error) {
	e, err := s.endpoint(Teams, s.Notify.Teams.URLFile)
	if e == nil {
		return nil, err
	}
	if strings.HasSuffix(strings.ToLower(e.address.Hostname()), "webhook.office.com") {
		return nil, errors.New(whereIs("teams.url") + " holds the address of a connector, which Teams has switched off: create a workflow and use its address")
	}
	return &chat{e, everySecond, teamsCard}, nil
}

type (
	teamsMessage struct {
		Type        string            `json:"type"`
		Attachments []teamsAttachment `json:"attachments"`
	}
	teamsAttachment struct {
		ContentType string  `json:"contentType"`
		ContentURL  *string `json:"contentUrl"`
		Content     card    `json:"content"`
	}
	card struct {
		Schema  string        `json:"$schema"`
		Type    string        `json:"type"`
		Version string        `json:"version"`
		Body    []cardElement `json:"body"`
	}
	cardElement struct {
		Type      string        `json:"type"`
		Text      string        `json:"text,omitempty"`
		Weight    string        `json:"weight,omitempty"`
		Separator bool          `json:"separator,omitempty"`
		Inlines   []cardElement `json:"inlines,omitempty"`
		Actions   []cardElement `json:"actions,omitempty"`
		Title     string        `json:"title,omitempty"`
		URL       string        `json:"url,omitempty"`
	}
)

func teamsCard(p post) (body []byte, fits bool) {
	elements := []cardElement{cardText(p.heading, "")}
	for _, n := range p.notices {
		subject := cardText(n.Subject, "Bolder")
		subject.Separator = true
		elements = append(elements, subject)
		for _, line := range n.Lines {
			elements = append(elements, cardText(line, ""))
		}
		if n.Link != "" {
			elements = append(elements, cardElement{Type: "ActionSet", Actions: []cardElement{{Type: "Action.OpenUrl", Title: "Open", URL: n.Link}}})
		}
	}
	if p.footer != "" {
		elements = append(elements, cardText(p.footer, ""))
	}
	body, err := json.Marshal(teamsMessage{"message", []teamsAttachment{{
		ContentType: "application/vnd.microsoft.card.adaptive",
		Content:     card{"http://adaptivecards.io/schemas/adaptive-card.json", "AdaptiveCard", "1.4", elements},
	}}})
	return body, err == nil && len(body) <= teamsBytes
}

// cardText uses a TextRun, which unlike a TextBlock is not read as Markdown. It does run
// functions such as {{DATE()}}, so a space of no width goes between their braces.
func cardText(text, weight string) cardElement {
	text = strings.NewReplacer("{{", "{\u200b{\u200b").Replace(text)
	return cardElement{Type: "RichTextBlock", Inlines: []cardElement{{Type: "TextRun", Text: text, Weight: weight}}}
}
