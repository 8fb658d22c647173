package simulator

import (
	"errors"
	"slices"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

// definitionJSON is a dataflow's model.json, which does not hold the dataflow's id.
type definitionJSON struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Version     string          `json:"version"`
	Culture     string          `json:"culture"`
	Modified    string          `json:"modifiedTime"`
	Mashup      mashupJSON      `json:"pbi:mashup"`
	Entities    []entityJSON    `json:"entities"`
	References  []referenceJSON `json:"referenceModels,omitempty"`
}

type mashupJSON struct {
	FastCombine bool                 `json:"fastCombine"`
	AllowNative bool                 `json:"allowNativeQueries"`
	Queries     map[string]queryJSON `json:"queriesMetadata"`
	Document    string               `json:"document"`
}

type queryJSON struct {
	ID     string `json:"queryId"`
	Name   string `json:"queryName"`
	Loaded bool   `json:"loadEnabled"`
}

type entityJSON struct {
	Type       string          `json:"$type"`
	Name       string          `json:"name"`
	Source     string          `json:"source,omitempty"`
	ModelID    string          `json:"modelId,omitempty"`
	Attributes []attributeJSON `json:"attributes,omitempty"`
}

type attributeJSON struct {
	Name string `json:"name"`
	Type string `json:"dataType"`
}

type referenceJSON struct {
	ID       string `json:"id"`
	Location string `json:"location"`
}

func (s *Server) exportDataflow(c *call) reply {
	d := s.tenant.Dataflow(c.params[0])
	if d == nil {
		return c.notFound()
	}
	if d.Gen2 {
		return c.invalid(errors.New("only getDefinition gives this dataflow"))
	}
	out := definitionJSON{
		Name: d.Name, Description: d.Description, Version: "1.0", Culture: "en-GB", Modified: company.Zoned(d.Modified),
		Mashup: mashupJSON{Queries: map[string]queryJSON{}, Document: d.Document()}, Entities: mapped(d.Entities, entityOf),
	}
	for _, e := range out.Entities {
		out.Mashup.Queries[e.Name] = queryJSON{company.ID(d.ID, e.Name), e.Name, true}
		reference := referenceJSON{e.ModelID, "https://storage.simulator.example/" + e.ModelID + "/model.json"}
		if e.ModelID != "" && !slices.Contains(out.References, reference) {
			out.References = append(out.References, reference)
		}
	}
	return ok(out)
}

func entityOf(e company.Entity) entityJSON {
	if link := e.LinkedTo; link.ID != "" {
		return entityJSON{Type: "ReferenceEntity", Name: e.Name, Source: e.Name, ModelID: link.WorkspaceID + "/" + link.ID}
	}
	return entityJSON{Type: "LocalEntity", Name: e.Name, Attributes: mapped(e.Columns, func(c company.Column) attributeJSON {
		return attributeJSON{c.Name, company.LowerFirst(c.Type)}
	})}
}
