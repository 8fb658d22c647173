package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/lang/m"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/tabular"
	"github.com/headwater-bi/headwater/internal/trace"
)

// eachModel visits the models of the first scan file, which holds the oldest and so the biggest hubs.
func (b *bench) eachModel(visit func(id string, model *tabular.Model)) error {
	data, err := os.ReadFile(b.path("data", "scans", "scan-0000.json"))
	if err != nil {
		return err
	}
	doc, err := jsondoc.Parse(jsondoc.Valid(data))
	if err != nil {
		return err
	}
	for _, workspace := range doc.Root().List(scan.Workspaces) {
		_, schemas, err := scan.CutWorkspace(workspace)
		if err != nil {
			return err
		}
		for _, schema := range schemas {
			model, _ := schema.Model()
			visit(schema.ModelID, model)
		}
	}
	return nil
}

// columnImpact times the worst case: a column of the hub's first table, which every model chained to it inherits.
func (b *bench) columnImpact(hub string, item job) error {
	var field, source []string
	err := b.eachModel(func(id string, model *tabular.Model) {
		if id != hub {
			return
		}
		table, column := model.Tables[0].Name, model.Tables[0].Columns[0].Name
		field = []string{"impact", hub, "--field", fmt.Sprintf("'%s'[%s]", table, column)}
		for _, from := range trace.Queries(model).Trace(table).ColumnOrigins(column) {
			if o := from.Origin; o.Table != "" {
				name := strings.TrimPrefix(o.Schema+"."+o.Table, ".")
				source = []string{"impact", "--source", name, "--column", from.Column, "--server", o.Server}
			}
		}
	})
	if err != nil || source == nil {
		return errors.Join(err, errors.New("found no source column in the hub"))
	}
	for _, question := range [][]string{field, source} {
		rows, err := b.rows(scanStore, question...)
		if err != nil {
			return err
		}
		if reports := slices.DeleteFunc(rows, func(r row) bool { return r.Kind != "report" }); len(reports) < len(b.truth.Hubs[0].Reports)/2 {
			return fmt.Errorf("%v reaches only %d reports", question, len(reports))
		}
	}
	times, err := b.alternate(b.rounds*2, b.headwater(scanStore, field...), b.headwater(scanStore, source...), item)
	if err != nil {
		return err
	}
	b.reportRatio("A hub field's impact, against the hub's", times[0], times[2], 5)
	b.reportRatio("Its source column's impact, against the hub's", times[1], times[2], 5)
	return nil
}

// parser compares the parsing of one file's expressions, each side timing itself and leaving out its start-up.
func (b *bench) parser() error {
	if _, err := os.Stat(b.path("node_modules", "@microsoft", "powerquery-parser")); err != nil {
		if _, err := exec.LookPath("npm"); err != nil {
			return errors.New("needs Node.js and npm")
		}
		if _, err := (job{args: []string{"npm", "install", "--prefix", b.work, "@microsoft/powerquery-parser"}}).run(b.ctx, b.work); err != nil {
			return err
		}
	}
	var texts []string
	err := b.eachModel(func(_ string, model *tabular.Model) {
		for _, table := range model.Tables {
			texts = append(texts, table.Sources...)
		}
		for _, shared := range model.Expressions {
			texts = append(texts, shared.Text)
		}
	})
	if err != nil {
		return err
	}
	peer := job{args: []string{"node", filepath.Join(b.shared, "peers", "pq_parse.js"), filepath.Join("data", "scans", "scan-0000.json")},
		env: []string{"NODE_PATH=" + b.path("node_modules")}, keepOutput: true}
	var ours, theirs runs
	for range b.rounds {
		began := time.Now()
		for _, text := range texts {
			if _, problems := m.Parse(text); len(problems) > 0 {
				return fmt.Errorf("did not parse: %v", problems)
			}
		}
		ours = append(ours, run{elapsed: time.Since(began)})
		result, err := peer.run(b.ctx, b.work)
		if err != nil {
			return err
		}
		var seconds float64
		_, timing, _ := strings.Cut(string(result.output), "seconds:")
		if _, err := fmt.Sscan(strings.Trim(timing, " }\n"), &seconds); err != nil {
			return fmt.Errorf("the peer printed %q", result.output)
		}
		theirs = append(theirs, run{elapsed: time.Duration(seconds * float64(time.Second))})
	}
	b.reportRatio(fmt.Sprintf("Parsing %d M expressions", len(texts)), ours, theirs, 1.0/50)
	return nil
}
