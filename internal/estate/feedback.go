package estate

import "time"

// FeedbackType says what a piece of feedback is. The values are stored, so they can never change.
type FeedbackType string

// The types of feedback.
const (
	// Click is any interaction with a report. Its value is how many there were.
	Click FeedbackType = "click"
	// CSAT is an answer from 1, very dissatisfied, to 5, very satisfied.
	CSAT FeedbackType = "csat"
	// NPS is an answer from 0 to 10 on how likely someone is to recommend the report.
	NPS FeedbackType = "nps"
)

// Feedback is a click on a report or a survey answer about it. It does not say whose.
type Feedback struct {
	Time   time.Time
	ItemID string
	Type   FeedbackType
	Value  int
}
