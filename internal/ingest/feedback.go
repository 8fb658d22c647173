package ingest

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/feedback"
	"github.com/headwater-bi/headwater/internal/read/files"
	"github.com/headwater-bi/headwater/internal/read/text"
	"github.com/headwater-bi/headwater/internal/store"
)

// FeedbackResult is what an import of feedback did, with a row for each file.
type FeedbackResult = answer.Answer[FeedbackSummary, FeedbackFile]

// FeedbackSummary accounts for the rows of an import's feedback files.
type FeedbackSummary struct {
	Files int `json:"files"`
	// Stored counts the new records.
	Stored         int `json:"stored"`
	Duplicates     int `json:"duplicates"`
	SkippedRecords int `json:"skipped_records"`
}

// Narrate says what was stored.
func (s FeedbackSummary) Narrate() []string {
	line := fmt.Sprintf("Read %s and stored %s.", answer.Count(s.Files, "feedback file"), answer.Count(s.Stored, "new record"))
	if s.Duplicates > 0 {
		line += fmt.Sprintf(" Left out %s.", answer.Count(s.Duplicates, "duplicate"))
	}
	return []string{line}
}

// FeedbackFile counts the rows of one file that could be used, and those that could not.
type FeedbackFile struct {
	File    string `json:"file" table:"File"`
	Records int    `json:"records" table:"Records"`
	Skipped int    `json:"skipped" table:"Skipped"`
}

// ImportFeedback reads files of clicks and survey answers. Of the request it uses
// Tenant, Paths, Stdin and DateOrder. Bad input is an *answer.Refusal.
func ImportFeedback(ctx context.Context, s *store.Store, r Request) (FeedbackResult, error) {
	found, err := files.Find(r.Paths, r.Stdin)
	if err != nil {
		return FeedbackResult{}, refuseFileError(err)
	}
	f := &feedbackImport{order: r.DateOrder}
	if err := found.Walk(f.stageOrLeave); err != nil {
		return FeedbackResult{}, refuseFileError(err)
	}
	if len(f.staged) == 0 {
		return FeedbackResult{}, answer.Refuse("found no feedback file in %s", answer.List(r.Paths))
	}
	if err := f.match(ctx, s, r.Tenant); err != nil {
		return FeedbackResult{}, err
	}
	if err := f.check(); err != nil {
		return FeedbackResult{}, err
	}
	return f.commit(ctx, s, r.Tenant)
}

// feedbackImport holds feedback until all of an import's input is known to be good.
type feedbackImport struct {
	order  text.DateOrder
	staged []*stagedFeedback
	// records are by fingerprint.
	records map[string]estate.Feedback
	gaps    []answer.Gap
}

type stagedFeedback struct {
	feedback.File
	path string
	// matched counts the records whose report was found.
	matched int
}

// claims reports whether a file that starts like this holds feedback.
func (*feedbackImport) claims(head []byte) bool { return feedback.Recognise(head) }

// stageOrLeave lets off a file of another kind that was only met in a folder.
func (f *feedbackImport) stageOrLeave(file files.File) error {
	decoded := bufio.NewReaderSize(text.Decode(file.Reader), text.HeadSize)
	head, _ := decoded.Peek(text.HeadSize) // a read error comes back at the next Read
	if file.Reader = decoded; !file.Named && !f.claims(head) {
		f.gaps = append(f.gaps, answer.Gap{Kind: GapSkippedFile, Reason: fmt.Sprintf("Skipped %s: it is not a feedback file.", file.Path)})
		return nil
	}
	return f.stage(file)
}

// stage reads a file into memory.
func (f *feedbackImport) stage(file files.File) error {
	read, err := feedback.Read(file, f.order)
	if err != nil {
		return answer.Refuse("%s: %w", file.Path, err)
	}
	f.staged = append(f.staged, &stagedFeedback{File: read, path: file.Path})
	return nil
}

// match finds each record's report in the newest scan, and skips the records that have none.
func (f *feedbackImport) match(ctx context.Context, s *store.Store, tenant string) error {
	reports, err := readReportNames(ctx, s, tenant)
	if err != nil {
		return err
	}
	f.records = map[string]estate.Feedback{}
	latest := time.Now().Add(24 * time.Hour) // local times are read as UTC
	for _, file := range f.staged {
		prints := newFingerprinter()
		for _, r := range file.Records {
			id, err := reports.find(r.Report)
			if r.Time.After(latest) || r.Time.Year() < 2000 {
				err = fmt.Errorf("its date, %s, is in the future or before the service existed", r.Time.Format(time.DateOnly))
			}
			if err != nil {
				file.Skipped = append(file.Skipped, feedback.Skip{Line: r.Line, Cause: err})
				continue
			}
			file.matched++
			f.records[prints.of(r, id)] = estate.Feedback{Time: r.Time, ItemID: id, Type: r.Type, Value: r.Value}
		}
		slices.SortFunc(file.Skipped, func(a, b feedback.Skip) int { return cmp.Compare(a.Line, b.Line) })
	}
	return nil
}

// check refuses a file of which no row can be used.
func (f *feedbackImport) check() error {
	for _, file := range f.staged {
		if file.matched == 0 && len(file.Skipped) > 0 {
			first := file.Skipped[0]
			return answer.Refuse("%s: none of its rows could be used; the first is at line %d: %w", file.path, first.Line, first.Cause)
		}
	}
	return nil
}

func (f *feedbackImport) commit(ctx context.Context, s *store.Store, tenant string) (result FeedbackResult, err error) {
	total := &result.Summary
	if total.Stored, err = s.AddFeedback(ctx, tenant, f.records); err != nil {
		return result, fmt.Errorf("the import stopped with only some of its feedback stored; run it again to add the rest: %w", err)
	}
	total.Files, total.Duplicates, result.Gaps = len(f.staged), -total.Stored, f.gaps
	for _, file := range f.staged {
		total.Duplicates, total.SkippedRecords = total.Duplicates+file.matched, total.SkippedRecords+len(file.Skipped)
		result.Rows, result.Gaps = append(result.Rows, FeedbackFile{file.path, file.matched, len(file.Skipped)}), append(result.Gaps, file.gaps()...)
	}
	var newest time.Time
	for _, record := range f.records {
		if record.Time.After(newest) {
			newest = record.Time
		}
	}
	result.AsOf = answer.Time(newest)
	return result, nil
}

func (s *stagedFeedback) gaps() (gaps []answer.Gap) {
	for _, skip := range s.Skipped[:min(len(s.Skipped), skipsListed)] {
		gaps = append(gaps, skippedRecord("", s.path, fmt.Sprintf("line %d", skip.Line), skip.Cause.Error()))
	}
	if unlisted := len(s.Skipped) - skipsListed; unlisted > 0 {
		gaps = append(gaps, skippedRecord("", s.path, "later lines", answer.Count(unlisted, "more row")))
	}
	return gaps
}
