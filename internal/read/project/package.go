package project

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/report"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// CompressedModel is the reason in the Problem for a .pbix that holds its model.
const CompressedModel = "its model is compressed, and only its report can be read. To read the model, open the file in " +
	"Power BI Desktop and choose File > Save as > Power BI project files (.pbip), or export a template (.pbit)"

var errEmptyPackage = errors.New("it is a zip archive with neither a report nor a model in it")

// readPackage adds the report, and any readable model, of a .pbit or .pbix.
func (t *Tree) readPackage(p *tabular.Project, item Item) error {
	file, err := t.guarded().Open(item.main)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	archive, err := t.openArchive(file, item.Path)
	if err != nil {
		return err
	}
	parts := &Tree{FS: archive, packed: true, unpacked: t.unpacked}
	parts.readParts(p, item.Identity)
	if t.packed {
		t.unpacked = parts.unpacked
	}
	return nil
}

func (t *Tree) readParts(p *tabular.Project, whole tabular.Identity) {
	top, err := t.list(whole.Path)
	schema, reportFolder := top.has("DataModelSchema"), top.has("Report")
	if err != nil || schema+reportFolder+top.has("DataModel") == "" {
		p.Problems = append(p.Problems, problem(whole.Path, errEmptyPackage))
		return
	}
	link, reportID, err := t.connections(top.has("Connections"))
	if err != nil {
		p.Problems = append(p.Problems, problem(top.has("Connections"), err))
	}
	if schema != "" {
		d := t.model(Item{Identity: tabular.Identity{Path: schema, Name: whole.Name, ItemID: link.ID}, main: schema})
		if err := t.restoreQueries(d.Model, top.has("DataMashup")); err != nil {
			d.Problems = append(d.Problems, problem(cmp.Or(top.has("DataMashup"), schema), err))
		}
		link.Path = d.Path
		p.Models = append(p.Models, d)
	} else if top.has("DataModel") != "" {
		p.Problems = append(p.Problems, tabular.Problem{Place: tabular.Place{File: whole.Path}, Reason: CompressedModel})
	}
	if reportFolder != "" {
		r := report.ReadFolder(t.FS, reportFolder)
		r.Identity = tabular.Identity{Path: reportFolder, Name: whole.Name, ItemID: reportID}
		if link != (tabular.ModelLink{}) {
			r.Model = link
		}
		p.Reports = append(p.Reports, r)
	}
}

// connections reads the model that a thin report uses, and the ids that a file was last published under.
func (t *Tree) connections(name string) (link tabular.ModelLink, reportID string, err error) {
	if name == "" {
		return link, "", nil
	}
	err = t.readJSON(name, func(root jsondoc.Node) {
		if connections := root.List("Connections"); len(connections) > 0 {
			link = report.Connection(connections[0].First("ConnectionString"))
			link.ID = cmp.Or(link.ID, strings.ToLower(connections[0].First("PbiModelDatabaseName")))
		}
		// A file that was published to several workspaces is not known to be any one of them.
		published := slices.CompactFunc(root.List("RemoteArtifacts"), func(a, b jsondoc.Node) bool { return a.Raw() == b.Raw() })
		if len(published) == 1 {
			link.ID = cmp.Or(link.ID, strings.ToLower(published[0].First("DatasetId")))
			reportID = strings.ToLower(published[0].First("ReportId"))
		}
	})
	return link, reportID, err
}
