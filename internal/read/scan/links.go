package scan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// linkLists are the lists in which an item names what it reads, with the keys of the target's id.
var linkLists = []struct {
	list    string
	kind    estate.LinkKind
	targets []string
}{
	{"upstreamDatasets", estate.ReadsModel, []string{"targetDatasetId", "datasetId"}},
	{"upstreamDataflows", estate.ReadsDataflow, []string{"targetDataflowId", "dataflowId"}},
	{"upstreamDatamarts", estate.ReadsDatamart, []string{"targetDatamartId", "datamartId"}},
	{"datasourceUsages", estate.ReadsSource, []string{"datasourceInstanceId", "datasourceId"}},
	{"misconfiguredDatasourceUsages", estate.ReadsSource, []string{"datasourceInstanceId", "datasourceId"}},
	{"relations", estate.Relation, []string{"dependentOnArtifactId"}},
}

func readLinks(node jsondoc.Node, item *estate.Item) {
	add := func(kind estate.LinkKind, target, workspace string, tiles ...string) {
		if target = reference(target); target != "" && target != item.ID {
			item.Links = append(item.Links, estate.Link{Kind: kind, Target: target, Workspace: reference(workspace), Tiles: tiles})
		}
	}
	add(estate.ReadsModel, node.First("datasetId"), node.First("datasetWorkspaceId"))
	if id := node.Get("datasetId"); id.IsObject() || id.IsArray() {
		item.LinksUnread = true
	}
	for _, from := range linkLists {
		for _, entry := range append(node.List(from.list), node.Get(cutKey).List(from.list)...) {
			target, kind := entry.First(from.targets...), from.kind
			if strings.EqualFold(entry.First("relationType"), "PushData") {
				kind = estate.Pushes
			}
			item.LinksUnread = item.LinksUnread || target == ""
			add(kind, target, entry.First("groupId", "workspaceId"))
		}
	}
	for _, tile := range node.List("tiles") {
		item.LinksUnread = item.LinksUnread || !tile.IsObject()
		title := cmp.Or(tile.First("title", "subTitle"), "untitled")
		add(estate.Tile, tile.First("reportId"), "", title)
		add(estate.Tile, tile.First("datasetId"), tile.First("datasetWorkspaceId"), title)
	}
	item.Links = tidyLinks(item.Links)
}

// reference normalises an id that points at something. The service writes zeros for nothing.
func reference(id string) string {
	id = estate.NormalID(id)
	if id == "00000000-0000-0000-0000-000000000000" || len(id) > maxIDLength {
		return ""
	}
	return id
}

// tidyLinks sorts links and merges those to one target, so that order in the file makes no difference.
func tidyLinks(links []estate.Link) []estate.Link {
	slices.SortFunc(links, func(a, b estate.Link) int {
		return cmp.Or(cmp.Compare(a.Key(), b.Key()), cmp.Compare(a.Kind, b.Kind), cmp.Compare(b.Workspace, a.Workspace))
	})
	merged := links[:0]
	for _, link := range links {
		if last := len(merged) - 1; last >= 0 && merged[last].Key() == link.Key() && merged[last].Kind == link.Kind {
			merged[last].Tiles = append(merged[last].Tiles, link.Tiles...)
			continue
		}
		merged = append(merged, link)
	}
	for _, link := range merged {
		slices.Sort(link.Tiles)
	}
	return merged
}
