package query

import (
	"slices"
	"testing"
)

func FuzzTrace(f *testing.F) {
	for _, c := range originCases {
		f.Add(c.text, append(c.others, "", "")[1])
	}
	for _, c := range columnCases {
		f.Add(c.text, "")
	}
	for _, c := range dropCases {
		f.Add(c.text, "")
	}
	for _, c := range maskCases {
		f.Add(c.text, append(c.others, "", "")[1])
	}
	f.Fuzz(func(t *testing.T, text, other string) {
		d := model(text, "P", other)
		r := d.Trace("Q")
		for v := range new(walker).reach(r.root) {
			switch v.(type) {
			case *table, *cell, every, *derived, *choice:
			default:
				t.Fatalf("a %T is in the graph, where what it reads would be missed", v)
			}
		}
		for _, o := range r.ColumnOrigins("x") {
			if !slices.Contains(r.Origins, o.Origin) {
				t.Fatalf("%v is not among the origins", o)
			}
			if o.Column != "" && r.Drop(func(other Origin) bool { return other == o.Origin }, o.Column).Affected() == No {
				t.Fatalf("x comes from %v, whose loss has no effect", o)
			}
		}
		for _, o := range r.Origins {
			if r.Drop(func(other Origin) bool { return other == o }, "").Fails == No {
				t.Fatalf("the loss of %v fails nothing", o)
			}
		}
		d.Masked("Q")
		d.Secrets()
		section := ParseSection("section S; shared P = " + other + "; shared Q = " + text)
		for _, name := range section.Names() {
			section.Trace(name)
		}
	})
}

func BenchmarkTrace(b *testing.B) {
	queries := []Query{{Name: "Orders", Texts: []string{`let
    Source = Sql.Database("sql.example", "Retail"),
    dbo_Orders = Source{[Schema="dbo",Item="Orders"]}[Data],
    #"Changed Type" = Table.TransformColumnTypes(dbo_Orders, {{"Order Date", type date}, {"Amount", Currency.Type},
        {"Quantity", Int64.Type}, {"Customer", type text}, {"Region", type text}, {"Shipped", type logical}}),
    #"Filtered Rows" = Table.SelectRows(#"Changed Type", each [Order Date] >= #date(2020, 1, 1) and [Region] <> null),
    #"Added Custom" = Table.AddColumn(#"Filtered Rows", "Each", each try [Amount] / [Quantity] otherwise null),
    #"Merged Queries" = Table.NestedJoin(#"Added Custom", {"Customer"}, dbo_Orders, {"Name"}, "Customers", JoinKind.LeftOuter),
    #"Expanded Customers" = Table.ExpandTableColumn(#"Merged Queries", "Customers", {"City"}, {"Customer City"}),
    #"Renamed Columns" = Table.RenameColumns(#"Expanded Customers", {{"Amount", "Order Amount"}})
in
    #"Renamed Columns"`}}}
	b.ReportAllocs()
	for b.Loop() {
		if r := NewDocument(queries).Trace("Orders"); !r.Resolved {
			b.Fatal(r.Gaps)
		}
	}
}
