package project

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/read/files"
	"github.com/headwater-bi/headwater/internal/tabular"
)

var (
	errNoMashup = errors.New("its tables' queries are kept in a DataMashup part, which is missing")
	wholeQuery  = regexp.MustCompile(`(?is)^\s*select\s+\*\s+from\s+\[(.*)\]\s*$`)
)

func isMashupSource(source tabular.DataSource) bool {
	connection := strings.ToLower(source.ConnectionString)
	return strings.Contains(connection, "microsoft.powerbi.oledb") || strings.Contains(connection, "microsoft.mashup.oledb")
}

// restoreQueries makes an old template like a new one. Its partitions only name their queries.
func (t *Tree) restoreQueries(model *tabular.Model, part string) error {
	if !slices.ContainsFunc(model.DataSources, isMashupSource) {
		return nil
	}
	text, err := t.mashupSection(part)
	if err != nil {
		return err
	}
	section, _ := m.ParseSection(text) // tracing reports the faults in each query
	queries, loaded := map[string]string{}, map[string]bool{}
	for _, member := range section.Members {
		queries[member.Name] = strings.TrimSpace(text[member.Text.Start:member.Text.End])
	}
	for i := range model.Tables {
		table := &model.Tables[i]
		for j := range table.Partitions {
			name, ok := queryNamed(&table.Partitions[j], model.DataSources)
			if query, found := queries[name]; ok && found {
				p := &table.Partitions[j]
				p.Kind, p.Expression, p.DataSource = tabular.MPartition, query, ""
				loaded[name] = loaded[name] || name == table.Name
			} else if ok {
				err = fmt.Errorf("it has no query %q, which the table %q loads", name, table.Name)
			}
		}
		table.Sources = nil
		summarisePartitions(table)
	}
	for _, shared := range model.Expressions {
		loaded[shared.Name] = true
	}
	for _, member := range section.Members {
		if !loaded[member.Name] {
			model.Expressions = append(model.Expressions, tabular.Expression{Name: member.Name, Text: queries[member.Name]})
		}
	}
	model.DataSources = slices.DeleteFunc(model.DataSources, isMashupSource)
	return err
}

func queryNamed(p *tabular.Partition, sources []tabular.DataSource) (string, bool) {
	match := wholeQuery.FindStringSubmatch(p.Expression)
	if p.Kind != tabular.QueryPartition || match == nil {
		return "", false
	}
	mashup := slices.ContainsFunc(sources, func(s tabular.DataSource) bool { return s.Name == p.DataSource && isMashupSource(s) })
	return strings.ReplaceAll(match[1], "]]", "]"), mashup
}

// mashupSection unpacks a DataMashup: a version, a length, and a zip of that length.
func (t *Tree) mashupSection(part string) (string, error) {
	const header = 8
	if part == "" {
		return "", errNoMashup
	}
	data, err := readBytes(t.FS, part)
	if err != nil {
		return "", err
	}
	if len(data) < header {
		return "", files.ErrDamaged
	}
	size := int64(binary.LittleEndian.Uint32(data[4:]))
	if size > int64(len(data)-header) {
		return "", files.ErrDamaged
	}
	archive, err := t.unzip(bytes.NewReader(data[header:]), size, ".")
	if err != nil {
		return "", err
	}
	text, err := readText(archive, "Formulas/Section1.m")
	return string(text), err
}
