package company

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// Detail holds the five flags of a getInfo request.
type Detail struct {
	Lineage            bool
	DatasourceDetails  bool
	DatasetSchema      bool
	DatasetExpressions bool
	ArtifactUsers      bool
}

// AllDetail asks for everything that a scan can tell.
var AllDetail = Detail{true, true, true, true, true}

// Withheld says which detail the tenant's administrator has not switched on.
type Withheld struct {
	Schema      bool
	Expressions bool
}

// Scan returns the scanResult for some workspaces. An unknown id gives a stub
// in the state "Not found".
func (t *Tenant) Scan(ids []string, detail Detail) ([]byte, error) {
	return t.ScanWithout(ids, detail, Withheld{})
}

// ScanWithout is Scan in a tenant that withholds detail, whatever is asked for.
func (t *Tenant) ScanWithout(ids []string, detail Detail, withheld Withheld) ([]byte, error) {
	s := scanner{Detail: detail, listed: map[string]bool{}}
	if withheld.Schema && detail.DatasetSchema {
		s.DatasetSchema, s.retrievalState = false, "DatasetSchemaDisabledByAdmin"
	}
	s.DatasetExpressions = s.DatasetExpressions && !withheld.Expressions
	for _, id := range ids {
		out := scanWorkspace{ID: id, State: "Not found"}
		if w := t.Workspace(id); w != nil {
			out = s.workspace(w)
		}
		s.result.Workspaces = append(s.result.Workspaces, out)
	}
	data, err := json.Marshal(&s.result)
	if err != nil {
		return nil, fmt.Errorf("render scan: %w", err)
	}
	return data, nil
}

type scanner struct {
	Detail
	retrievalState string
	result         scanResult
	listed         map[string]bool
	current        *Workspace
}

func (s *scanner) workspace(w *Workspace) scanWorkspace {
	s.current = w
	out := scanWorkspace{
		ID: w.ID, Name: w.Name, Description: w.Description, Type: w.Type, State: w.State,
		RetrievalState: s.retrievalState,
		Reports:        mapped(w.Reports, s.report),
		Dashboards:     mapped(w.Dashboards, s.dashboard),
		Models:         mapped(w.Models, s.model),
		Dataflows:      mapped(w.Dataflows, s.dataflow),
		Datamarts:      mapped(w.Datamarts, s.datamart),
		Users:          s.users(w.Grants, func(right string) scanUser { return scanUser{Workspace: right} }),
	}
	if w.CapacityID != "" {
		// The service writes this one id in upper case.
		out.Dedicated, out.CapacityID, out.StorageFormat = true, strings.ToUpper(w.CapacityID), "Small"
	}
	for _, f := range w.Fabric {
		switch f.Kind {
		case Lakehouse:
			out.Lakehouses = append(out.Lakehouses, s.fabric(f))
		case Notebook:
			out.Notebooks = append(out.Notebooks, s.fabric(f))
		case DataPipeline:
			out.Pipelines = append(out.Pipelines, s.fabric(f))
		case Warehouse:
			out.Warehouses = append(out.Warehouses, s.database(&f.Item, links{relations: f.Relations}))
		case SQLEndpoint:
			out.Endpoints = append(out.Endpoints, s.database(&f.Item, links{relations: f.Relations}))
		}
	}
	return out
}

// users renders an access list; under puts a right under the key of its kind of item.
func (s *scanner) users(grants []Grant, under func(right string) scanUser) []scanUser {
	if !s.ArtifactUsers || s.current.State == Deleted {
		return nil
	}
	return mapped(grants, func(g Grant) scanUser {
		user := under(g.Right)
		user.PrincipalJSON = g.To.JSON()
		return user
	})
}

func (s *scanner) common(item *Item, ownerRight string, under func(string) scanUser) scanCommon {
	grants := item.Grants
	if item.Owner != nil {
		grants = append([]Grant{{item.Owner, ownerRight}}, grants...)
	}
	out := scanCommon{
		Description: item.Description,
		Endorsement: scanEndorsement{item.Endorsement, item.CertifiedBy},
		Label:       scanLabel{item.LabelID},
		Users:       s.users(grants, under),
	}
	for _, source := range item.Sources {
		usages, instances := &out.Usages, &s.result.Sources
		if source.Misconfigured {
			usages, instances = &out.Misconfigured, &s.result.Misconfigured
		}
		if s.Lineage {
			*usages = append(*usages, scanUsage{source.ID})
		}
		if s.DatasourceDetails && !s.listed[source.ID] {
			s.listed[source.ID] = true
			*instances = append(*instances, source.JSON())
		}
	}
	return out
}

type links struct {
	models, dataflows, datamarts []Ref
	relations                    []Relation
}

func (s *scanner) links(l links) scanLinks {
	if !s.Lineage {
		return scanLinks{}
	}
	return scanLinks{
		Models:    mapped(l.models, func(r Ref) scanLink { return scanLink{Model: r.ID, WorkspaceID: r.WorkspaceID} }),
		Dataflows: mapped(l.dataflows, func(r Ref) scanLink { return scanLink{Dataflow: r.ID, WorkspaceID: r.WorkspaceID} }),
		Datamarts: mapped(l.datamarts, func(r Ref) scanLink { return scanLink{Datamart: r.ID, WorkspaceID: r.WorkspaceID} }),
		Relations: mapped(l.relations, func(r Relation) scanRelation {
			return scanRelation{ID: r.On.ID, WorkspaceID: r.On.WorkspaceID, Type: r.Type, Settings: r.Type, Usage: "None"}
		}),
	}
}

// elsewhere returns a model's workspace, which is named only when it is another one.
func (s *scanner) elsewhere(model Ref) string {
	if model.WorkspaceID == s.current.ID {
		return ""
	}
	return model.WorkspaceID
}

func authors(item *Item) scanAuthors {
	return scanAuthors{item.OwnerEmail(), item.ownerID(), item.OwnerEmail(), item.ownerID()}
}

func (s *scanner) report(r *Report) scanReport {
	return scanReport{
		Type: r.Type(), ID: r.ID, Name: r.Name, ModelID: r.Model.ID, ModelWorkspaceID: s.elsewhere(r.Model),
		AppID: r.AppID, OriginalID: r.OriginalID, Created: Zoneless(r.Created), Modified: Zoneless(r.Modified),
		scanAuthors: authors(&r.Item),
		scanCommon:  s.common(&r.Item, "Owner", func(right string) scanUser { return scanUser{Report: right} }),
	}
}

func (s *scanner) dashboard(d *Dashboard) scanDashboard {
	out := scanDashboard{
		ID: d.ID, Name: d.Name, AppID: d.AppID,
		scanCommon: s.common(&d.Item, "Owner", func(right string) scanUser { return scanUser{Dashboard: right} }),
	}
	if s.Lineage {
		out.Tiles = mapped(d.Tiles, func(t Tile) scanTile {
			return scanTile{t.ID, t.Title, t.ReportID, t.Model.ID, s.elsewhere(t.Model)}
		})
	}
	return out
}

func (s *scanner) dataflow(d *Dataflow) scanDataflow {
	generation := 1
	if d.Gen2 {
		generation = 2
	}
	return scanDataflow{
		ID: d.ID, Name: d.Name, ConfiguredBy: d.OwnerEmail(), ModifiedBy: d.OwnerEmail(), Modified: Zoned(d.Modified),
		Schedule: d.Refresh.JSON(), Generation: generation,
		scanLinks:  s.links(links{dataflows: d.UpstreamDataflows}),
		scanCommon: s.common(&d.Item, "Owner", func(right string) scanUser { return scanUser{Dataflow: right} }),
	}
}

func (s *scanner) datamart(d *Datamart) scanDatabase {
	out := s.database(&d.Item, links{dataflows: d.UpstreamDataflows})
	out.Type = "Sql"
	return out
}

func (s *scanner) database(item *Item, upstream links) scanDatabase {
	return scanDatabase{
		ID: item.ID, Name: item.Name, ConfiguredBy: item.OwnerEmail(), ConfiguredByID: item.ownerID(),
		ModifiedBy: item.OwnerEmail(), ModifiedByID: item.ownerID(), Modified: Zoneless(item.Modified),
		scanLinks:  s.links(upstream),
		scanCommon: s.common(item, "ReadWriteReshare", func(right string) scanUser { return scanUser{Database: right} }),
	}
}

func (s *scanner) fabric(f *FabricItem) scanFabric {
	out := scanFabric{
		ID: f.ID, Name: f.Name, State: Active, Modified: Zoneless(f.Modified), Created: Zoneless(f.Created),
		scanAuthors: authors(&f.Item),
		scanLinks:   s.links(links{relations: f.Relations}),
		scanCommon:  s.common(&f.Item, "ReadWriteReshareExecute", func(right string) scanUser { return scanUser{Fabric: right} }),
	}
	if f.SQLHost != "" {
		root := "https://onelake.fabric.example/" + f.WorkspaceID + "/" + f.ID
		endpoint := ID(f.WorkspaceID, string(SQLEndpoint), f.Name)
		out.Properties = scanProperties{root + "/Tables", root + "/Files",
			fmt.Sprintf(`{"tdsEndpoint":%q,"id":%q,"provisioningStatus":1}`, f.SQLHost, endpoint)}
	}
	return out
}
