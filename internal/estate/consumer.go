package estate

import "fmt"

// The types of consumer. Owners register the first three; the service lists the last.
const (
	ApplicationConsumer = "application"
	FlowConsumer        = "flow"
	AlertConsumer       = "alert"
	PublicLinkConsumer  = "public_link"
)

// Consumer is something that depends on an item and that no scan shows.
// A public link has no name, and its owner is whoever published it.
type Consumer struct {
	Type  string `json:"type"`
	Name  string `json:"name,omitempty"`
	Owner string `json:"owner,omitempty"`
}

// String names the consumer in a sentence: the flow "Month-end mail" (ana@example.com).
func (c Consumer) String() string {
	phrase := fmt.Sprintf(`the %s "%s"`, c.Type, c.Name)
	if c.Type == PublicLinkConsumer {
		phrase = "a public link"
	}
	if c.Owner != "" {
		phrase += " (" + c.Owner + ")"
	}
	return phrase
}
