// Package ui holds the parts from which pages are put together, with their templates, styles and scripts.
// It knows nothing of questions or roles.
package ui

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/headwater-bi/headwater/internal/answer"
)

//go:embed templates/*.html
var templateFiles embed.FS

// templates are parsed on first use, so that commands which serve nothing do not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	t := template.New("")
	draw := func(b Block) (template.HTML, error) {
		var out strings.Builder
		err := t.ExecuteTemplate(&out, b.template(), b)
		return template.HTML(out.String()), err
	}
	funcs := template.FuncMap{"draw": draw, "icon": iconPath, "number": answer.Number, "asset": assetPath}
	return template.Must(t.Funcs(funcs).ParseFS(templateFiles, "templates/*.html"))
})

// Block is a part of a page.
type Block interface{ template() string }

// Draw writes a block, or nothing if that fails.
func Draw(w io.Writer, b Block) error {
	var out bytes.Buffer
	if err := templates().ExecuteTemplate(&out, b.template(), b); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

// Tone colours a part. Words always say the same, for those who cannot see it.
type Tone string

// The tones. The zero Tone is neutral.
const (
	Good    Tone = "good"
	Warning Tone = "warning"
	Bad     Tone = "bad"
	Info    Tone = "info"
	Muted   Tone = "muted"
)

// Link leads somewhere. Without Href it is only text.
type Link struct {
	Text, Href, Icon string
	// Current marks the page that is shown, or the one button that matters most.
	Current bool
	// Count is shown beside the text, unless it is 0.
	Count int
}

// Frame is what surrounds every page.
type Frame struct {
	// Prefix starts every address of the site.
	Prefix  string
	Version string
	Menu    []MenuGroup
	// Person and Role are empty before sign-in.
	Person, Role string
	// Personas are whom the demo can be seen as.
	Personas []Option
	// Here is the page's own address, and Keep the values in it other than the date.
	Here string
	Keep []Value
	// Date is the day that the page is asked as of, and Present the same page without it.
	Date, Present string
	Page
}

func (Frame) template() string { return "frame" }

// MenuGroup is a heading in the menu, with its pages.
type MenuGroup struct {
	Title string
	Links []Link
}

// Page is what one address shows.
type Page struct {
	Title string
	// Lead says what the page is for. Kind names the icon beside the title.
	Lead, Kind string
	Crumbs     []Link
	Badges     []Cell
	Buttons    []Link
	Tabs       []Link
	Blocks     []Block
	// Untitled leaves the heading to the blocks, and Bare leaves out the menu.
	Untitled, Bare bool
	// Gaps and Observed come from the answers behind the page.
	Gaps     Gaps
	Observed answer.Time
}

// Add puts blocks at the end of the page.
func (p *Page) Add(blocks ...Block) { p.Blocks = append(p.Blocks, blocks...) }
