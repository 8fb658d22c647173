package config

import (
	_ "embed"
	"io"
	"strings"
	"text/template"
)

//go:embed settings.yaml.tmpl
var commentedTemplate string

// WriteCommented writes a settings file that explains itself. Settings at their default are commented out.
func (s Settings) WriteCommented(w io.Writer) error {
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
	t, err := template.New("settings").Funcs(template.FuncMap{"quote": quote}).Parse(commentedTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, s)
}
