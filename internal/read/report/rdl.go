package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/lang/dax"
	"github.com/headwater-bi/headwater/internal/tabular"
)

// paginated reads an RDL file.
type paginated struct {
	*reader
	datasets []*dataset
	hasModel bool
}

// dataset is a query with its result. One field that is missing fails the whole query.
type dataset struct {
	name string
	uses []tabular.Use
	// fields gives what in the model each field of the result shows, where its name says so.
	fields map[string]tabular.Use
	// query is an index in Report.Queries, or -1.
	query int
	shown bool
}

// ReadRDL reads a paginated report as one page, whose visuals are the items that show data.
func ReadRDL(data []byte, file string) *tabular.Report {
	p := paginated{reader: newReader(file, "paginated")}
	data, err := asUTF8(data)
	var root *element
	if err == nil {
		root, p.at.Line, err = readXML(data)
	}
	if err != nil {
		p.problem(err.Error())
	} else if root == nil {
		p.problem("it has no Report element, so it is not a paginated report")
	}
	if root == nil {
		return p.Report
	}
	for set := range root.child("DataSets").each("DataSet") {
		p.at.Line = set.line
		p.dataset(set, root.child("DataSources"))
	}
	page := tabular.Page{Name: "Body", Title: "Body", Place: tabular.Place{File: file, Line: root.line}}
	root.walk(func(e *element) bool { return e.tag != "DataSets" && !p.item(e, &page) })
	p.Pages = []tabular.Page{page}
	p.unshown(root.child("ReportParameters"))
	return p.Report
}

// unshown gives the whole report the queries that feed a parameter, or that no item shows.
func (p *paginated) unshown(parameters *element) {
	parameters.walk(func(e *element) bool {
		if set := p.named(e.value("DataSetName")); set != nil {
			set.shown = false
		}
		return true
	})
	f := p.finder()
	for _, set := range p.datasets {
		if !set.shown {
			for _, use := range set.uses {
				f.add(use)
			}
		}
	}
	p.Uses = f.uses
}

func (p *paginated) dataset(e, sources *element) {
	set := &dataset{name: e.name, query: -1, fields: map[string]tabular.Use{}}
	p.datasets = append(p.datasets, set)
	var source *element
	for candidate := range sources.each("DataSource") {
		if strings.EqualFold(candidate.name, e.value("Query", "DataSourceName")) {
			source = candidate
		}
	}
	provider, connection := source.value("ConnectionProperties", "DataProvider"), source.value("ConnectionProperties", "ConnectString")
	text := e.value("Query", "CommandText")
	switch kind := strings.ToUpper(provider); {
	case kind == "ENTERDATA":
	case kind == "":
		p.problem(fmt.Sprintf("the dataset %q or its data source is defined outside this file", e.name))
	case !slices.Contains([]string{"PBIDATASET", "OLEDB-MD"}, kind):
		if strings.EqualFold(e.value("Query", "CommandType"), "StoredProcedure") {
			text = "EXEC " + text
		}
		set.query = len(p.Queries)
		p.Queries = append(p.Queries, tabular.ReportQuery{Name: e.name, Provider: provider, Connection: estate.MaskSecrets(connection), Text: text})
	case strings.HasPrefix(connection, "="):
		p.problem(fmt.Sprintf("the model of the dataset %q is chosen when the report runs", e.name))
	case !p.reads(source, connection):
		p.problem(fmt.Sprintf("the dataset %q reads a second model, and only the first is followed", e.name))
	case strings.HasPrefix(text, "="):
		p.problem(fmt.Sprintf("the query of the dataset %q is built when the report runs", e.name))
	case !dax.IsQuery(text):
		p.problem(fmt.Sprintf("the query of the dataset %q is in MDX or another language that is not read", e.name))
	default:
		p.query(set, e)
	}
}

// reads takes the first model that is met as the report's, and reports whether this is it.
func (p *paginated) reads(source *element, connection string) bool {
	link := Connection(connection)
	if !p.hasModel {
		p.hasModel, p.Model = true, link
		if link.Name == "" {
			p.Model.Name, p.Model.Workspace = source.value("PowerBIDatasetName"), source.value("PowerBIWorkspaceName")
		}
	}
	return link.ID == p.Model.ID && (link.ID != "" || strings.EqualFold(link.Name, p.Model.Name) && strings.EqualFold(link.Workspace, p.Model.Workspace))
}

func (p *paginated) query(set *dataset, e *element) {
	command := e.child("Query", "CommandText")
	tree, problems := dax.ParseQuery(string(command.text))
	if len(problems) > 0 {
		p.at.Line = command.line + problems[0].Line - 1
		p.problem(fmt.Sprintf("the query of the dataset %q is not understood: %s", e.name, problems[0].Reason))
	}
	set.uses = tabular.UsesOf(tree, tabular.AsQuery)
	dax.Walk(tree, func(e dax.Expr) bool {
		// Report Builder has a function of its own, which spells a column as MDX does.
		if call, ok := e.(*dax.Call); ok && strings.EqualFold(call.Function, "RSCustomDaxFilter") {
			set.uses = customFilter(call, set.uses)
		}
		return true
	})
	for field := range e.child("Fields").each("Field") {
		// A result column is written Table[Column] without quotes, or [Label].
		table, name, ok := strings.Cut(field.value("DataField"), "[")
		if !ok {
			continue
		}
		use := tabular.Use{Kind: "field", Table: unquote(table), Name: strings.TrimSuffix(name, "]"), As: tabular.AsQuery}
		if use.Table != "" {
			// SELECTCOLUMNS can keep the table before a new name.
			use.Optional = true
			set.uses = append(set.uses, use)
		}
		if at := slices.IndexFunc(set.uses, func(u tabular.Use) bool {
			return u.Kind == "field" && strings.EqualFold(u.Table, use.Table) && strings.EqualFold(u.Name, use.Name)
		}); at >= 0 {
			set.fields[field.name] = set.uses[at]
		}
	}
}

// customFilter corrects the uses of RSCustomDaxFilter(@p, EqualToCondition, [Table].[Column], String).
func customFilter(call *dax.Call, uses []tabular.Use) []tabular.Use {
	uses = slices.DeleteFunc(uses, func(u tabular.Use) bool { return u.Kind == "function" && u.Name == call.Function })
	for _, argument := range call.Args {
		if f, ok := argument.(*dax.Field); ok && f.Table == "" && f.Variation != "" {
			uses = slices.DeleteFunc(uses, func(u tabular.Use) bool { return u.Table == "" && u.Date == f.Name && u.Name == f.Variation })
			uses = append(uses, tabular.Use{Kind: "column", Table: f.Name, Name: f.Variation, As: tabular.AsQuery})
		}
	}
	return uses
}

func (p *paginated) named(name string) *dataset {
	if at := slices.IndexFunc(p.datasets, func(set *dataset) bool { return name != "" && strings.EqualFold(set.name, name) }); at >= 0 {
		return p.datasets[at]
	}
	return nil
}

var (
	dataRegions = []string{"Tablix", "Table", "Matrix", "List", "Chart", "GaugePanel", "Map", "CustomReportItem"}
	// fieldOrScope matches Fields!Name, Fields("Name"), and the "DataSet" that ends a call.
	fieldOrScope = regexp.MustCompile(`(?i)Fields(?:!([\pL\pN_]+)|(?:\.Item)?\("([^"]+)"\))|"([^"]+)"\s*[,)]`)
)

// item adds e to the page if it shows data, and reports whether it is an item at all.
func (p *paginated) item(e *element, page *tabular.Page) bool {
	region := slices.Contains(dataRegions, e.tag)
	if e.name == "" || !region && !slices.Contains([]string{"Textbox", "Image", "Subreport"}, e.tag) {
		return false
	}
	sets, fields := p.mentions(e)
	if len(sets) == 0 && (region || len(fields) > 0) {
		sets = p.datasets
	}
	if len(sets) == 0 {
		return true
	}
	f := p.finder()
	for _, set := range sets {
		set.shown = true
		if set.query >= 0 {
			p.Queries[set.query].Visuals = append(p.Queries[set.query].Visuals, e.name)
		}
		for _, field := range fields {
			if use, ok := set.fields[field]; ok {
				use.As = tabular.AsField
				f.add(use)
			}
		}
		for _, use := range set.uses {
			f.add(use)
		}
	}
	page.Visuals = append(page.Visuals, tabular.Visual{
		Name: e.name, Type: strings.ToLower(e.tag), Title: e.name, Place: tabular.Place{File: p.Path, Line: e.line}, Uses: f.uses,
	})
	return true
}

// mentions lists the datasets and fields that an item names.
func (p *paginated) mentions(item *element) (sets []*dataset, fields []string) {
	add := func(name string) {
		if set := p.named(name); set != nil && !slices.Contains(sets, set) {
			sets = append(sets, set)
		}
	}
	item.walk(func(e *element) bool {
		if text := e.value(); e.tag == "DataSetName" {
			add(text)
		} else if strings.HasPrefix(text, "=") {
			for _, match := range fieldOrScope.FindAllStringSubmatch(text, -1) {
				if add(match[3]); match[3] == "" {
					fields = append(fields, match[1]+match[2])
				}
			}
		}
		return true
	})
	return sets, fields
}
