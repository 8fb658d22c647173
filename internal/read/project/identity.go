package project

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// identityFiles say what an item is called. The last two came before .platform.
var identityFiles = []string{".platform", "item.metadata.json", "item.config.json"}

func trimItemEnding(name string) string {
	if oneOf(".semanticmodel", ".dataset", ".report", ".dataflow", ".paginatedreport")(extension(name)) {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// nameOf calls an item after its folder.
func (t *Tree) nameOf(dir string) string {
	if dir == "." {
		return trimItemEnding(strings.Trim(filepath.Base(t.Root), "."))
	}
	return trimItemEnding(path.Base(dir))
}

func (t *Tree) identify(item *Item) {
	for _, name := range item.Files {
		if !slices.Contains(identityFiles, strings.ToLower(path.Base(name))) {
			continue
		}
		err := t.readJSON(name, func(root jsondoc.Node) {
			item.Name = cmp.Or(root.Get("metadata").First("displayName"), root.First("displayName"), item.Name)
			id := cmp.Or(root.Get("config").First("logicalId"), root.First("logicalId"))
			// The service writes zeros where a workspace is not in Git.
			if strings.Trim(id, "0-") != "" {
				item.LogicalID = strings.ToLower(id)
			}
		})
		if err != nil {
			t.Problems = append(t.Problems, problem(name, err))
		}
	}
}
