package company

import "strings"

// Relationship joins two columns, each written Table[Name]. From is the many side.
type Relationship struct{ From, To string }

func (m *Model) relate(from, to string) {
	m.Relationships = append(m.Relationships, Relationship{from, to})
}

type bimModel struct {
	Culture       string            `json:"culture"`
	Tables        []bimTable        `json:"tables"`
	Relationships []bimRelationship `json:"relationships,omitempty"`
	Expressions   []bimPart         `json:"expressions,omitempty"`
	Roles         []bimRole         `json:"roles,omitempty"`
}

// bimPart is a column, a measure or a shared expression, and the start of a table.
type bimPart struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Kind        string `json:"kind,omitempty"`
	Type        string `json:"type,omitempty"`
	DataType    string `json:"dataType,omitempty"`
	Hidden      bool   `json:"isHidden,omitzero"`
	Expression  string `json:"expression,omitempty"`
	Source      string `json:"sourceColumn,omitempty"`
	Tag         string `json:"lineageTag"`
}

type bimTable struct {
	bimPart
	Columns    []bimPart      `json:"columns"`
	Measures   []bimPart      `json:"measures,omitempty"`
	Partitions []bimPartition `json:"partitions"`
}

type bimPartition struct {
	Name   string            `json:"name"`
	Mode   string            `json:"mode"`
	Source map[string]string `json:"source"`
}

type bimRelationship struct {
	Name       string `json:"name"`
	FromTable  string `json:"fromTable"`
	FromColumn string `json:"fromColumn"`
	ToTable    string `json:"toTable"`
	ToColumn   string `json:"toColumn"`
}

type bimRole struct {
	Name       string              `json:"name"`
	Permission string              `json:"modelPermission"`
	Filters    []map[string]string `json:"tablePermissions"`
}

// Definition gives the model as TMSL, or nil if it has no tables.
func (m *Model) Definition() Files {
	if len(m.Tables) == 0 {
		return nil
	}
	model := bimModel{
		Culture: "en-GB", Tables: mapped(m.Tables, m.bimTable),
		Relationships: mapped(m.Relationships, func(r Relationship) bimRelationship {
			out := bimRelationship{Name: ID(m.ID, r.From, r.To)}
			out.FromTable, out.FromColumn = splitField(r.From)
			out.ToTable, out.ToColumn = splitField(r.To)
			return out
		}),
		Expressions: mapped(m.Expressions, func(e Expression) bimPart {
			return bimPart{Name: e.Name, Kind: "m", Expression: e.Text, Tag: ID(m.ID, e.Name)}
		}),
		Roles: mapped(m.Roles, func(r Role) bimRole {
			return bimRole{r.Name, "read", []map[string]string{{"name": r.Table, "filterExpression": r.Filter}}}
		}),
	}
	files := newFiles("SemanticModel", &m.Item)
	files["definition.pbism"] = indented(map[string]string{"version": "4.0"})
	files["model.bim"] = indented(struct {
		Level int      `json:"compatibilityLevel"`
		Model bimModel `json:"model"`
	}{1604, model})
	return files
}

// LowerFirst spells a type or mode as definitions do, where a scan starts it with a capital.
func LowerFirst(s string) string {
	first := min(1, len(s))
	return strings.ToLower(s[:first]) + s[first:]
}

func (m *Model) bimTable(t Table) bimTable {
	source := map[string]string{"type": "calculated", "expression": t.Source}
	switch {
	case strings.HasPrefix(t.Source, "let"):
		source["type"] = "m"
	case t.StorageMode != "Import" && len(m.Expressions) > 0:
		source = map[string]string{"type": "entity", "entityName": t.Source, "expressionSource": m.Expressions[0].Name}
	}
	return bimTable{
		bimPart:    bimPart{Name: t.Name, Description: t.Description, Hidden: t.Hidden, Tag: ID(m.ID, "table", t.Name)},
		Partitions: []bimPartition{{t.Name, LowerFirst(t.StorageMode), source}},
		Columns: mapped(t.Columns, func(c Column) bimPart {
			out := bimPart{Name: c.Name, DataType: LowerFirst(c.Type), Hidden: c.Hidden, Source: c.Name, Tag: ID(m.ID, t.Name, c.Name)}
			if c.Expression != "" {
				out.Type, out.Expression, out.Source = "calculated", c.Expression, ""
			} else if source["type"] == "calculated" {
				out.Type, out.Source = "calculatedTableColumn", "["+c.Name+"]"
			}
			return out
		}),
		Measures: mapped(t.Measures, func(measure Measure) bimPart {
			return bimPart{Name: measure.Name, Description: measure.Description, Expression: measure.Expression, Tag: ID(m.ID, "measure", measure.Name)}
		}),
	}
}
