package scan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// readItem reads any kind of item, since they share most keys. With an error, only the name is set.
func readItem(node jsondoc.Node, kind estate.Kind, workspace *estate.Item) (estate.Item, error) {
	item := estate.Item{Kind: kind, WorkspaceID: workspace.ID, Name: node.First("name", "displayName")}
	var err error
	if item.ID, err = recordID(node, idKeys(kind)...); err != nil {
		return item, err
	}
	item.Description = node.First("description")
	item.Type = node.First("reportType", "contentProviderType", "type")
	if kind == estate.Dataflow && node.First("generation") == "2" {
		item.Type = estate.DataflowGen2
	}
	item.State = node.First("state")
	item.ModifiedBy = person(node.First("modifiedBy"))
	item.Owner = readOwner(node, item.ModifiedBy)
	item.Endorsement = endorsement(node.Get("endorsementDetails").First("endorsement"))
	item.CertifiedBy = person(node.Get("endorsementDetails").First("certifiedBy"))
	item.LabelID = estate.NormalID(node.Get("sensitivityLabel").First("labelId"))
	item.AppID = reference(node.First("appId"))
	if original := reference(node.First("originalReportObjectId", "originalReportId")); original != item.ID {
		item.CopyOf = original
	}
	if kind == estate.Model {
		item.Schema = node.Get(cutKey).First("schema")
		item.SchemaProblem = cmp.Or(node.First("schemaRetrievalError"), workspace.SchemaProblem)
		if node.Get("schemaMayNotBeUpToDate").Bool() {
			item.SchemaProblem = cmp.Or(item.SchemaProblem, "the service says that the schema may not be up to date")
		}
	}
	item.System = workspace.System || isSystemItem(&item)
	readLinks(node, &item)
	return item, nil
}

func idKeys(kind estate.Kind) []string {
	if kind == estate.Dataflow {
		return []string{"objectId", "id"}
	}
	return []string{"id", "objectId"}
}

func readOwner(node jsondoc.Node, modifiedBy string) string {
	if owner := cmp.Or(person(node.First("configuredBy", "createdBy")), modifiedBy); owner != "" {
		return owner
	}
	if owners := holders(node, "Owner"); len(owners) > 0 {
		return owners[0].Label()
	}
	return ""
}

// person lower-cases an address. Some fields hold a display name instead, which is kept as it is.
func person(s string) string {
	s = strings.TrimSpace(s)
	if strings.Contains(s, "@") || estate.IsGUID(s) {
		return strings.ToLower(s)
	}
	return s
}

// readTimes leaves unknown a time that cannot be read, and returns why.
func readTimes(node jsondoc.Node, item *estate.Item) error {
	var created, modified error
	item.Created, created = readTime(node.First("createdDateTime", "createdDate"))
	item.Modified, modified = readTime(node.First("modifiedDateTime", "lastUpdatedDate"))
	return cmp.Or(created, modified)
}

// readTime takes .NET's default of year 1 to be unknown.
func readTime(s string) (time.Time, error) {
	if s == "" {
		return time.Time{}, nil
	}
	t, _, err := text.ParseRegional(s, "")
	if err != nil || t.Year() < 1971 {
		return time.Time{}, err
	}
	return t.Truncate(time.Millisecond), nil
}

func endorsement(level string) string {
	switch strings.ToLower(strings.ReplaceAll(level, " ", "")) {
	case "none":
		return ""
	case "promoted":
		return estate.Promoted
	case "certified":
		return estate.Certified
	case "master", "masterdata":
		return estate.MasterData
	}
	return level
}

func isSystemWorkspace(workspace *estate.Item) bool {
	return strings.HasPrefix(strings.ToLower(workspace.Type), "admin") || workspace.Name == "Admin monitoring"
}

// isSystemItem goes by the fixed names that the service gives, since a scan has no flag for it.
func isSystemItem(item *estate.Item) bool {
	name := strings.ToLower(item.Name)
	if item.Kind == estate.Model || item.Kind == estate.Report {
		switch name {
		case "usage metrics report", "report usage metrics model", "dashboard usage metrics model",
			"report usage metrics report", "dashboard usage metrics report":
			return true
		}
	}
	if !slices.Contains([]estate.Kind{estate.Model, estate.Lakehouse, estate.Warehouse, estate.SQLEndpoint}, item.Kind) {
		return false
	}
	switch strings.TrimRight(name, "_0123456789") {
	case "dataflowsstaginglakehouse", "dataflowsstagingwarehouse", "staginglakehousefordataflows", "stagingwarehousefordataflows":
		return true
	}
	return false
}

// linkAppCopies joins each app's copy to its original. Dashboards do not name
// theirs, so an unambiguous name decides; otherwise the copy stands for itself.
func linkAppCopies(items []estate.Item) {
	for i := range items {
		copied := &items[i]
		if name, prefixed := strings.CutPrefix(copied.Name, "[App] "); prefixed && copied.AppID != "" && copied.CopyOf == "" {
			copied.CopyOf = onlyNamed(items, copied.Kind, name)
		}
		if copied.CopyOf != "" {
			copied.Links = tidyLinks(append(copied.Links, estate.Link{Kind: estate.Copies, Target: copied.CopyOf}))
		}
	}
}

func onlyNamed(items []estate.Item, kind estate.Kind, name string) (id string) {
	for i := range items {
		if items[i].Kind == kind && items[i].Name == name {
			if id != "" {
				return ""
			}
			id = items[i].ID
		}
	}
	return id
}
