package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"mime/multipart"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/read/text"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

func (v *visit) showUpload() error {
	v.Add(ui.Card{
		Title: "Upload files", Note: "Scans, activity logs, admin replies and projects are recognised by their content, and can be mixed or zipped.",
		Blocks: []ui.Block{ui.Form{Action: v.site.Prefix + "/collection/upload", Post: true, Files: true, Stacked: true, Submit: "Import", Inputs: []ui.Input{
			{Type: "file", Name: "files", Label: "Files", Required: true, Several: true},
			{Type: "date", Name: "at", Label: "Date of the scan (optional)", Help: "Without one, a date in the file's name is used, or else now."},
			selection("date_order", "Dates like 03/04/2026 in activity files", "", "Stop if they can be read both ways", "dmy", "Day first", "mdy", "Month first"),
			{Type: "checkbox", Name: "full", Label: "These scans are the whole tenant, so mark any other workspace deleted"},
		}}},
	})
	return nil
}

// upload is some files on their way into the store.
type upload struct {
	ingest.Request
	// folder holds the files for as long as the import takes.
	folder   string
	warnings []string
}

func importUpload(v *visit) error {
	if v.viewer.ReadOnly {
		return app.ErrForbidden
	}
	v.Title, v.Crumbs = "Upload files", []ui.Link{{Text: "Collection", Href: v.href("/collection")}}
	v.Buttons = []ui.Link{{Text: "Upload more", Href: v.href("/collection", "view", "upload")}}
	// MkdirTemp's digits could be taken for the date of a scan.
	u := &upload{folder: filepath.Join(os.TempDir(), "headwater-upload-"+rand.Text())}
	if err := os.Mkdir(u.folder, 0o700); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(u.folder) }() // the system clears its temporary folder in the end
	parts, err := v.r.MultipartReader()
	if err != nil {
		return answer.Refuse("the files must be sent as a multipart form")
	}
	if err := u.receive(parts); err != nil {
		return err
	}
	u.Watcher = u
	result, err := v.site.app.Import(v.r.Context(), u.Request)
	if refusal, refused := errors.AsType[*answer.Refusal](err); refused {
		return &answer.Refusal{Reason: errors.New(u.plain(refusal.Error())), Choices: refusal.Choices}
	} else if err != nil {
		return err
	}
	banner := ui.Banner{Tone: ui.Good, Label: "Imported", Text: narration(result.Summary), Details: u.warnings}
	if len(result.Gaps) > 0 {
		banner.Tone, banner.Label = ui.Warning, "Partly imported"
	}
	for _, gap := range result.Gaps {
		v.gaps = append(v.gaps, answer.Gap{Kind: gap.Kind, Reason: u.plain(gap.Reason)})
	}
	v.Add(banner)
	return nil
}

func (u *upload) receive(parts *multipart.Reader) error {
	const mostParts = 1000
	for range mostParts {
		part, err := parts.NextPart()
		switch {
		case errors.Is(err, io.EOF) && len(u.Paths) == 0:
			return answer.Refuse("choose at least one file")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return answer.Refuse("the upload was cut short: %w", err)
		case part.FileName() != "":
			err = u.save(part)
		default:
			err = u.set(part)
		}
		if err != nil {
			return err
		}
	}
	return answer.Refuse("an upload can hold fewer than %s files; put them in a zip", answer.Number(mostParts))
}

// save keeps the file's own name, which can date it and names it in messages.
func (u *upload) save(part *multipart.Part) error {
	name := strings.TrimLeft(path.Base(strings.ReplaceAll(part.FileName(), `\`, "/")), ".")
	if !filepath.IsLocal(name) || len(name) > 200 {
		name = "file"
	}
	for stem, n := name, 2; ; n++ {
		file, err := os.OpenFile(filepath.Join(u.folder, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, os.ErrExist) {
			name = "(" + strconv.Itoa(n) + ") " + stem
			continue
		} else if err != nil {
			return err
		}
		u.Paths = append(u.Paths, file.Name())
		_, err = io.Copy(file, part)
		return cmp.Or(err, file.Close())
	}
}

func (u *upload) set(part *multipart.Part) error {
	raw, err := io.ReadAll(io.LimitReader(part, 100))
	value := strings.TrimSpace(string(raw))
	switch name := part.FormName(); {
	case err != nil || value == "":
	case name == "full":
		u.Full = value == "true"
	case name == "at":
		if u.At, err = text.ParseTime(value); err != nil {
			return answer.Refuse("the date of the scan: %w", err)
		}
	case name == "date_order":
		if u.DateOrder = text.DateOrder(value); u.DateOrder != text.DayFirst && u.DateOrder != text.MonthFirst {
			return answer.Refuse("the order of dates is dmy or mdy, not %q", value)
		}
	}
	return err
}

// plain takes the server's folder out of a message.
func (u *upload) plain(message string) string {
	return strings.ReplaceAll(message, u.folder+string(filepath.Separator), "")
}

// Warn and Progress implement ingest.Watcher.
func (u *upload) Warn(message string) { u.warnings = append(u.warnings, u.plain(message)) }

func (*upload) Progress(string, int64, int64) {}
