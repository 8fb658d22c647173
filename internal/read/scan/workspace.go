package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// knownKinds maps the keys that are always lists of items. Fabric's other types
// each have a key of their own, with no rule for case or plural.
var knownKinds = map[string]estate.Kind{
	"datasets": estate.Model, "semanticmodels": estate.Model, "reports": estate.Report,
	"dashboards": estate.Dashboard, "dataflows": estate.Dataflow, "datamarts": estate.Datamart,
	"lakehouse": estate.Lakehouse, "lakehouses": estate.Lakehouse, "warehouses": estate.Warehouse,
	"sqlanalyticsendpoint": estate.SQLEndpoint,
}

// Workspace is what one workspace's evidence says.
type Workspace struct {
	Self  estate.Item
	Items []estate.Item
	// Gone means that the service reports the workspace as deleted. It may still list its items.
	Gone bool
	// Silent means that the record has no list of items, and either no state or type or a retrieval problem. It shows nothing to be gone.
	Silent  bool
	Skipped []Skipped
}

// Skipped is a record that could not be read.
type Skipped struct {
	// Place is its path inside the workspace or schema, such as reports/3.
	Place  string
	Reason string
}

// ParseWorkspace derives a workspace's items, in order of id, from its evidence.
func ParseWorkspace(evidence jsondoc.Valid) (*Workspace, error) {
	doc, err := jsondoc.Parse(evidence)
	if err != nil {
		return nil, err
	}
	defer doc.Release()
	root := doc.Root()
	w := &Workspace{Self: workspaceItem(root)}
	w.Silent = w.Self.State == "" && w.Self.Type == "" || w.Self.SchemaProblem != "" && !isGone(w.Self.State)
	var records []itemRecord
	for key, value := range root.Members() {
		if holdsItems(key, value) {
			records, w.Silent = w.readList(records, key.Text(), value), false
		}
	}
	w.Items = mergeRepeats(records)
	linkAppCopies(w.Items)
	slices.SortFunc(w.Self.Unread, func(a, b estate.Unread) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	// An id alone is how the service answers for a workspace that does not exist.
	w.Gone = isGone(w.Self.State) || w.Silent && w.Self.Name == ""
	return w, nil
}

func workspaceItem(root jsondoc.Node) estate.Item {
	id := estate.NormalID(root.First("id"))
	self := estate.Item{ID: id, Kind: estate.Workspace, WorkspaceID: id, Name: root.First("name", "displayName")}
	self.Description = root.First("description")
	self.Type, self.State = root.First("type"), root.First("state")
	self.CapacityID, self.DomainID = estate.NormalID(root.First("capacityId")), estate.NormalID(root.First("domainId"))
	self.SchemaProblem = root.First("dataRetrievalState")
	self.System = isSystemWorkspace(&self)
	self.Admins = holders(root, "Admin")
	if len(self.Admins) > 0 {
		self.Owner = self.Admins[0].Label()
	}
	return self
}

func isGone(state string) bool {
	return slices.Contains([]string{"deleted", "removing", "notfound"}, strings.ToLower(strings.ReplaceAll(state, " ", "")))
}

func holdsItems(key, value jsondoc.Node) bool {
	name := strings.ToLower(key.Text())
	if _, known := knownKinds[name]; known {
		return !value.Absent()
	}
	if _, wrapped := value.Unwrapped(); !value.IsArray() && !wrapped {
		return false
	}
	if slices.Contains([]string{"users", "folders", "tags", "workspace", "source", ""}, name) {
		return false
	}
	return slices.ContainsFunc(value.Elements(), func(n jsondoc.Node) bool { return n.First("id", "objectId") != "" })
}

// itemRecord keeps an item's node, which decides between records that share an id.
type itemRecord struct {
	item estate.Item
	node jsondoc.Node
}

func (w *Workspace) readList(records []itemRecord, key string, list jsondoc.Node) []itemRecord {
	kind := cmp.Or(knownKinds[strings.ToLower(key)], estate.Kind(strings.ToLower(key)))
	for i, node := range list.Elements() {
		item, err := readItem(node, kind, &w.Self)
		if err != nil {
			w.Self.Unread = append(w.Self.Unread, estate.Unread{Kind: kind, Name: item.Name})
			w.Skipped = append(w.Skipped, Skipped{fmt.Sprintf("%s/%d", key, i), describe(kind.Noun(), item.Name, err)})
			continue
		}
		if err := readTimes(node, &item); err != nil {
			w.Skipped = append(w.Skipped, Skipped{fmt.Sprintf("%s/%d", key, i), describe("a date of "+kind.Noun(), item.Name, err)})
		}
		if item.LinksUnread {
			reason := fmt.Sprintf("a dependency of %s %q names no id", kind.Noun(), item.Label())
			w.Skipped = append(w.Skipped, Skipped{fmt.Sprintf("%s/%d", key, i), reason})
		}
		records = append(records, itemRecord{item, node})
	}
	return records
}

func describe(noun, name string, cause error) string {
	if name != "" {
		noun = fmt.Sprintf("%s %q", noun, name)
	}
	return noun + ": " + cause.Error()
}

// mergeRepeats keeps one item per id, with the links of all. The choice must not depend on their order.
func mergeRepeats(records []itemRecord) []estate.Item {
	order := make([]*itemRecord, len(records))
	for i := range records {
		order[i] = &records[i]
	}
	slices.SortFunc(order, func(a, b *itemRecord) int {
		if c := cmp.Or(cmp.Compare(a.item.ID, b.item.ID), cmp.Compare(a.item.Kind, b.item.Kind)); c != 0 {
			return c
		}
		return cmp.Compare(a.node.Digest(), b.node.Digest())
	})
	items := make([]estate.Item, 0, len(order))
	for _, record := range order {
		if last := len(items) - 1; last >= 0 && items[last].ID == record.item.ID {
			items[last].Links = tidyLinks(append(items[last].Links, record.item.Links...))
			continue
		}
		items = append(items, record.item)
	}
	return items
}
