package company

func (s *scanner) model(m *Model) scanModel {
	out := scanModel{
		ID: m.ID, Name: m.Name, ConfiguredBy: m.OwnerEmail(), ConfiguredByID: m.ownerID(),
		NeedsIdentity: len(m.Roles) > 0, NeedsRoles: len(m.Roles) > 0,
		Schedule: m.Refresh.JSON(), StorageMode: "Abf", Created: Zoneless(m.Created), Provider: m.Provider,
		scanLinks:  s.links(links{m.UpstreamModels, m.UpstreamDataflows, m.UpstreamDatamarts, m.Relations}),
		scanCommon: s.common(&m.Item, "ReadWriteReshareExplore", func(right string) scanUser { return scanUser{Model: right} }),
	}
	if !s.DatasetSchema {
		return out
	}
	out.SchemaError, out.Tables, out.Roles = m.SchemaError, mapped(m.Tables, s.table), mapped(m.Roles, s.role)
	if s.DatasetExpressions {
		out.Expressions = mapped(m.Expressions, func(e Expression) scanExpression { return scanExpression{e.Name, e.Text} })
	}
	return out
}

func (s *scanner) table(t Table) scanTable {
	out := scanTable{
		Name: t.Name, Description: t.Description, Hidden: t.Hidden, StorageMode: t.StorageMode,
		Columns: mapped(t.Columns, s.column),
		Measures: mapped(t.Measures, func(m Measure) scanMeasure {
			return scanMeasure{Name: m.Name, Expression: s.expression(m.Expression), Description: m.Description}
		}),
	}
	if source := s.expression(t.Source); source != "" {
		out.Source = []scanExpression{{Expression: source}}
	}
	return out
}

func (s *scanner) column(c Column) scanColumn {
	out := scanColumn{Name: c.Name, DataType: c.Type, Expression: s.expression(c.Expression), Hidden: c.Hidden, Type: "Data"}
	if c.Expression != "" {
		out.Type = "Calculated"
	}
	return out
}

func (s *scanner) role(r Role) scanRole {
	return scanRole{
		Name: r.Name, Permission: "Read", Filters: []scanFilter{{r.Table, s.expression(r.Filter)}},
		Members: mapped(r.Members, func(p *Principal) scanMember { return scanMember{p.Identifier(), p.ID, p.Type, "AzureAD"} }),
	}
}

func (s *scanner) expression(text string) string {
	if !s.DatasetExpressions {
		return ""
	}
	return text
}
