package ingest

import (
	"fmt"

	"github.com/headwater-bi/headwater/internal/answer"
)

// Result is what an import did. Its gaps list what was skipped.
type Result = answer.Answer[Summary, Row]

// Summary totals an import.
type Summary struct {
	Files          int `json:"files"`
	SkippedFiles   int `json:"skipped_files"`
	SkippedRecords int `json:"skipped_records"`
	// Snapshots counts the new ones.
	Snapshots int `json:"snapshots"`
}

// Row is one dated set of scans. Added, Changed and Deleted count items.
type Row struct {
	At         answer.Time `json:"at" table:"Scan date"`
	DatedBy    string      `json:"dated_by" table:"Dated by"`
	Outcome    string      `json:"outcome" table:"Outcome"`
	Snapshot   *int        `json:"snapshot" table:"Snapshot,omitempty"`
	Files      int         `json:"files" table:"Files"`
	Workspaces int         `json:"workspaces" table:"Workspaces"`
	Added      int         `json:"added" table:"Items added"`
	Changed    int         `json:"changed" table:"Changed"`
	Deleted    int         `json:"deleted" table:"Deleted"`
}

// Narrate says what was stored.
func (s Summary) Narrate() []string {
	line := fmt.Sprintf("Read %s and stored %s.", answer.Count(s.Files, "scan file"), answer.Count(s.Snapshots, "snapshot"))
	if s.Snapshots == 0 {
		line = fmt.Sprintf("Read %s. Nothing has changed, so no snapshot was added.", answer.Count(s.Files, "scan file"))
	}
	if s.SkippedRecords > 0 {
		line += fmt.Sprintf(" %s could not be read.", answer.Count(s.SkippedRecords, "record"))
	}
	return []string{line}
}
