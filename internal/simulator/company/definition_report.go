package company

import (
	"fmt"
	"html"
	"slices"
	"strings"
)

// Page is a page of a report.
type Page struct {
	Title   string
	Visuals []Visual
}

// Visual shows some fields, each written Table[Column] or [Measure].
type Visual struct {
	Type, Title string
	Fields      []string
}

// ModelQuery is a paginated report's summary of a model: measures by columns, which are written Table[Name].
type ModelQuery struct {
	Model             Ref
	Columns, Measures []string
}

// ReportDefinition gives a report as PBIR or RDL, or nil if nothing says what it shows.
func (t *Tenant) ReportDefinition(r *Report) Files {
	if r.Query != nil {
		files := newFiles("PaginatedReport", &r.Item)
		files[r.Name+".rdl"] = r.Query.rdl()
		return files
	}
	model := t.Model(r.Model.ID)
	if len(r.Pages) == 0 || model == nil {
		return nil
	}
	files := newFiles("Report", &r.Item)
	connection := fmt.Sprintf(`Data Source="powerbi://api.powerbi.com/v1.0/myorg/%s";initial catalog="%s";semanticmodelid=%s`,
		t.Workspace(model.WorkspaceID).Name, model.Name, model.ID)
	files["definition.pbir"] = fmt.Appendf(nil, `{"version": "4.0", "datasetReference": {"byConnection": {"connectionString": %s}}}`, indented(connection))
	files["definition/version.json"], files["definition/report.json"] = []byte(`{"version": "2.0.0"}`), []byte(`{"themeCollection": {}}`)
	var order []string
	for _, page := range r.Pages {
		name := shortID(r.ID, page.Title)
		order = append(order, name)
		folder := "definition/pages/" + name + "/"
		files[folder+"page.json"] = indented(map[string]string{"name": name, "displayName": page.Title, "displayOption": "FitToPage"})
		for i, visual := range page.Visuals {
			id := shortID(name, visual.Title)
			files[folder+"visuals/"+id+"/visual.json"] = visual.pbir(id, i, model)
		}
	}
	files["definition/pages/pages.json"] = indented(map[string][]string{"pageOrder": order})
	return files
}

// shortID has the form of a page's or visual's internal name.
func shortID(names ...string) string { return strings.ReplaceAll(ID(names...), "-", "")[:20] }

const (
	visualPBIR = `{
  "name": %q,
  "position": {"x": %d, "y": %d, "width": 400, "height": 340},
  "visual": {
    "visualType": %q,
    "query": {"queryState": {%s}},
    "visualContainerObjects": {"title": [{"properties": {"text": {"expr": {"Literal": {"Value": %s}}}}}]}
  }
}`
	projectionPBIR = `{"field": {%q: {"Expression": {"SourceRef": {"Entity": %s}}, "Property": %s}}, "queryRef": %s}`
)

func (v Visual) pbir(id string, position int, model *Model) []byte {
	wells := map[string][]string{}
	for _, field := range v.Fields {
		table, name := splitField(field)
		kind, well := "Column", "Category"
		if table == "" {
			kind, well, table = "Measure", "Y", model.homeOf(name)
		}
		if !strings.HasSuffix(v.Type, "Chart") {
			well = "Values"
		}
		wells[well] = append(wells[well], fmt.Sprintf(projectionPBIR, kind, indented(table), indented(name), indented(table+"."+name)))
	}
	var state []string
	for _, well := range []string{"Category", "Y", "Values"} {
		if len(wells[well]) > 0 {
			state = append(state, fmt.Sprintf(`%q: {"projections": [%s]}`, well, strings.Join(wells[well], ", ")))
		}
	}
	title := "'" + strings.ReplaceAll(v.Title, "'", "''") + "'"
	return fmt.Appendf(nil, visualPBIR, id, position%3*420, position/3*360, v.Type, strings.Join(state, ", "), indented(title))
}

// homeOf gives the table that holds a measure, or "".
func (m *Model) homeOf(measure string) string {
	for _, t := range m.Tables {
		if slices.ContainsFunc(t.Measures, func(m Measure) bool { return m.Name == measure }) {
			return t.Name
		}
	}
	return ""
}

const reportRDL = `<?xml version="1.0" encoding="utf-8"?>
<Report xmlns="http://schemas.microsoft.com/sqlserver/reporting/2016/01/reportdefinition">
  <DataSources><DataSource Name="Model"><ConnectionProperties>
    <DataProvider>PBIDATASET</DataProvider>
    <ConnectString>Data Source=pbiazure://api.powerbi.com/;Initial Catalog=sobe_wowvirtualserver-%s</ConnectString>
  </ConnectionProperties></DataSource></DataSources>
  <DataSets><DataSet Name="Statement">
    <Query><DataSourceName>Model</DataSourceName><CommandText>EVALUATE SUMMARIZECOLUMNS(%s)</CommandText></Query>
    <Fields>%s</Fields>
  </DataSet></DataSets>
  <ReportSections><ReportSection><Body><ReportItems><Tablix Name="Statement">
    <TablixBody><TablixRows><TablixRow><TablixCells>%s</TablixCells></TablixRow></TablixRows></TablixBody>
    <DataSetName>Statement</DataSetName>
  </Tablix></ReportItems></Body></ReportSection></ReportSections>
</Report>
`

const cellRDL = `<TablixCell><CellContents><Textbox Name="%[1]s"><Paragraphs><Paragraph><TextRuns><TextRun><Value>=Fields!%[1]s.Value</Value>` +
	`</TextRun></TextRuns></Paragraph></Paragraphs></Textbox></CellContents></TablixCell>`

func (q *ModelQuery) rdl() []byte {
	var arguments []string
	var fields, cells strings.Builder
	add := func(argument, name, result string) {
		name = strings.ReplaceAll(name, " ", "_")
		arguments = append(arguments, html.EscapeString(argument))
		fmt.Fprintf(&fields, `<Field Name="%s"><DataField>%s</DataField></Field>`, name, html.EscapeString(result))
		fmt.Fprintf(&cells, cellRDL, name)
	}
	for _, column := range q.Columns {
		table, name := splitField(column)
		add(fmt.Sprintf("'%s'[%s]", table, name), name, column)
	}
	for _, measure := range q.Measures {
		add(fmt.Sprintf(`"%[1]s", [%[1]s]`, measure), measure, "["+measure+"]")
	}
	return fmt.Appendf(nil, reportRDL, q.Model.ID, strings.Join(arguments, ", "), fields.String(), cells.String())
}
