package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/render"
	"github.com/headwater-bi/headwater/internal/review"
)

var (
	tabularFormats = []string{"table", "json", "csv", "xlsx"}
	pictureFormats = []string{"svg", "mermaid", "dot"}
	reviewFormats  = []string{"markdown", "sarif"}
)

// chooseFormat runs before any work, so that an import is not done for an answer that cannot be written.
func (s *invocation) chooseFormat(allowed []string) error {
	ending := strings.TrimPrefix(strings.ToLower(filepath.Ext(s.flags.output)), ".")
	ending = cmp.Or(map[string]string{"mmd": "mermaid", "gv": "dot", "md": "markdown"}[ending], ending)
	if !slices.Contains(slices.Concat(tabularFormats, pictureFormats), ending) && !slices.Contains(allowed, ending) {
		ending = ""
	}
	s.format = strings.ToLower(cmp.Or(s.flags.format, ending, s.Getenv("HEADWATER_FORMAT"), "table"))
	if !slices.Contains(allowed, s.format) {
		return fmt.Errorf("this command cannot write %q; its formats are %s", s.format, strings.Join(allowed, ", "))
	}
	if s.flags.output == "-" {
		s.flags.output = ""
	}
	if s.flags.output == "" {
		if _, isTerminal := terminalWidth(s.Stdout); isTerminal && s.format == "xlsx" {
			return errors.New("a workbook cannot be shown in a terminal; name a file with --output")
		}
		return nil
	}
	if folder, err := os.Stat(filepath.Dir(s.flags.output)); err != nil || !folder.IsDir() {
		return fmt.Errorf("cannot write %s: its folder does not exist", s.flags.output)
	}
	if existing, err := os.Stat(s.flags.output); err == nil && existing.IsDir() {
		return fmt.Errorf("cannot write %s: it is a folder", s.flags.output)
	}
	return nil
}

func terminalWidth(w io.Writer) (int, bool) {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0, false
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0, for no limit, if it cannot be told
	return width, true
}

// write sends an answer where it was asked for.
func (s *invocation) write(reply answer.Reply) error {
	options := render.Options{Notes: s.Stderr, BOM: s.flags.output != ""}
	if s.flags.output != "" {
		return writeFile(s.flags.output, func(w io.Writer) error { return s.draw(w, reply, options) })
	}
	var isTerminal bool
	options.Width, isTerminal = terminalWidth(s.Stdout)
	options.Color = isTerminal && s.Getenv("NO_COLOR") == "" && s.Getenv("TERM") != "dumb" && enableColor(s.Stdout)
	return buffered(s.Stdout, func(w io.Writer) error { return s.draw(w, reply, options) })
}

// draw leaves everything to render, except the answers that are not tables to the eye.
func (s *invocation) draw(w io.Writer, reply answer.Reply, options render.Options) error {
	switch reply := reply.(type) {
	case impact.Lineage:
		if s.format == "table" || slices.Contains(pictureFormats, s.format) {
			return drawLineage(w, s.format, reply, options)
		}
	case impact.Matrix:
		if s.format == "table" {
			return drawMatrix(w, reply, options)
		}
	case review.Diff:
		switch s.format {
		case "table":
			return render.Diff(w, reply, options)
		case "markdown":
			return render.DiffMarkdown(w, reply)
		case "sarif":
			return render.DiffSARIF(w, reply, version())
		}
	}
	return render.Write(w, render.Format(s.format), reply, options)
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	out := bufio.NewWriterSize(w, 64<<10)
	if err := write(out); err != nil {
		return err
	}
	return out.Flush()
}

// writeFile replaces a file only once its new content is whole.
func writeFile(path string, write func(io.Writer) error) (err error) {
	target := path
	if existing, err := os.Lstat(path); err != nil || existing.Mode().IsRegular() {
		target = fmt.Sprintf("%s.%d.tmp", path, os.Getpid()) // a device, pipe or link is written in place
	}
	file, err := os.Create(target)
	if err == nil {
		err = errors.Join(buffered(file, write), file.Close())
	}
	if target != path {
		if err == nil {
			err = os.Rename(target, path)
		}
		_ = os.Remove(target) // gone already, unless something failed
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// safeLines is render.Line for text whose line breaks are our own.
func safeLines(text string) string {
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(text, "\t", "  ")), "\n")
	for i, line := range lines {
		lines[i] = render.Line(line)
	}
	return strings.Join(lines, "\n")
}
