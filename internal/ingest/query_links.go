package ingest

import (
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/scan"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/trace"
	"github.com/headwater-bi/headwater/internal/trace/query"
)

// queryLinks lists the items of the tenant that a model's queries read, each once.
func queryLinks(summary trace.Summary) (links []estate.Link) {
	for _, read := range summary.Reads {
		link, ok := originLink(read.Origin)
		if ok && !slices.ContainsFunc(links, func(l estate.Link) bool { return l.Target == link.Target && l.Address == link.Address }) {
			link.FromQuery = true
			links = append(links, link)
		}
	}
	return links
}

func originLink(o query.Origin) (estate.Link, bool) {
	switch {
	case estate.IsGUID(o.Item):
		link := estate.Link{Kind: estate.Relation, Target: o.Item}
		if o.Connector == "dataflow" {
			link.Kind = estate.ReadsDataflow
		}
		if estate.IsGUID(o.Workspace) {
			link.Workspace = o.Workspace
		}
		return link, true
	case o.Connector == "analysisservices" && o.Database != "":
		link, ok := scan.TenantLink(estate.Connection{Server: o.Server, Database: o.Database})
		link.Kind = estate.ReadsModel
		return link, ok
	}
	return estate.Link{}, false
}

// addQueryLinks gives models the links that their queries show and the scan left out. A nil workspace is one that is gone.
func addQueryLinks(ctx context.Context, view *store.View, workspaces ...*scan.Workspace) error {
	var models []*estate.Item
	var hashes []string
	for _, w := range workspaces {
		for i := 0; w != nil && i < len(w.Items); i++ {
			if item := &w.Items[i]; item.Schema != "" {
				models, hashes = append(models, item), append(hashes, item.Schema)
			}
		}
	}
	links, err := view.QueryLinks(ctx, hashes)
	for _, model := range models {
		model.Links = append(model.Links, unlisted(model, links[model.Schema])...)
	}
	return err
}

func unlisted(model *estate.Item, read []estate.Link) []estate.Link {
	// A name in a query outlives a renaming, so names count only when the scan lists fewer models than the queries do.
	byName := countModels(read) > countModels(model.Links)
	return slices.DeleteFunc(slices.Clone(read), func(link estate.Link) bool {
		if link.Target == "" {
			return !byName
		}
		return link.Target == model.ID || slices.ContainsFunc(model.Links, func(l estate.Link) bool { return l.Target == link.Target })
	})
}

func countModels(links []estate.Link) (n int) {
	for _, link := range links {
		if link.Kind == estate.ReadsModel {
			n++
		}
	}
	return n
}
