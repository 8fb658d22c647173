package ingest_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/store/storetest"
	"github.com/headwater-bi/headwater/internal/testenv"
)

var inProd = ingest.Request{Workspace: "prod"}

func zipped(folder string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	must(0, w.AddFS(os.DirFS(folder)))
	must(0, w.Close())
	return archive.Bytes()
}

func TestAProjectIsAttachedOnceAndNeverGuessed(t *testing.T) {
	storetest.Each(t, func(t *testing.T, engine storetest.Engine) {
		s := newShop(t, engine)
		s.project("repo", s.prod)
		s.wantIn(s.load(ingest.Request{}, "repo"), "refused", "no scan is stored yet")
		s.scan(2)
		s.wantIn(s.load(ingest.Request{}, "repo"), "refused", "any of 2 items", s.dev.Models[0].ID+"  Dev/Sales", s.prod.Reports[0].ID+"  Prod/Sales")
		s.wantIn(s.load(ingest.Request{Workspace: "Nowhere"}, "repo"), "refused", "no stored workspace")
		s.wantIn(s.load(ingest.Request{Item: "Nothing"}, "repo"), "refused", "matches no stored item")
		s.want(s.state(s.prod.Models[0].ID), "none")

		s.want(s.load(ingest.Request{Item: s.prod.Reports[0].ID}, "repo"), "report stored Prod/Sales --item, model stored Prod/Sales connection")
		s.want(s.state(s.prod.Models[0].ID)+" "+s.state(s.prod.Reports[0].ID)+" "+s.state(s.dev.Models[0].ID), "current current none")

		s.write(".", company.Files{"sales.zip": zipped("repo")})
		for _, path := range []string{"repo", "repo/Sales.pbip", "repo/Sales.Report", "sales.zip"} {
			s.want(s.load(ingest.Request{}, path), "report unchanged Prod/Sales logical id, model unchanged Prod/Sales logical id")
		}
		_, files, err := ingest.StoredFiles(t.Context(), s.scope(time.Time{}).View, string(s.row(s.prod.Reports[0].ID, time.Time{}).Hash))
		if err != nil || files["definition/report.json"] == nil || files["StaticResources/theme.json"] != nil {
			t.Errorf("the evidence is %q, %v", files, err)
		}
	})
}

func TestScansAndDefinitionsInOneRun(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.write("all", company.Files{"scan.json": s.scanJSON()})
	s.write("all/Thin.Report", s.tenant.ReportDefinition(s.dev.Reports[0]))
	s.write("all/Stray.Report", s.tenant.ReportDefinition(addReport(s.dev, "Stray", s.dev.Models[0])))
	result := must(s.try(ingest.Request{}, "all"))
	stray, thin := result.Summary.Definitions[0], result.Summary.Definitions[1]
	s.want(fmt.Sprint(result.Summary.Snapshots, result.Summary.Unattached, result.Summary.SkippedFiles), "1 1 0")
	s.want(string(thin.Item+" "+thin.MatchedBy), "Dev/Sales connection")
	// The model's only report is a suggestion, and no more.
	s.want(fmt.Sprint(stray.Outcome, stray.Candidates), "unattached["+s.dev.Reports[0].ID+"  Dev/Sales]")
}

func TestRivalsAreRefusedUnlessDated(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.scan(2)
	model := s.prod.Models[0]
	for _, folder := range []string{"copies/a", "dated/2020-03-03"} {
		s.write(folder, model.Definition())
	}
	model.Tables[0].Measures[0].Expression = "1"
	for _, folder := range []string{"copies/b", "dated/2020-03-04"} {
		s.write(folder, model.Definition())
	}
	s.wantIn(s.load(inProd, "copies"), "refused", "copies/a: copies/b defines the same item differently")
	s.want(s.load(inProd, "dated"), "model stored Prod/Sales name, model stored Prod/Sales name")
}

func TestCopyingAFileDoesNotRenewIt(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	report := s.prod.Reports[0]
	s.project("repo", s.prod)
	report.Modified = march(6)
	s.scan(7)
	s.load(inProd, "repo")
	const stale = "stale: it dates from 2020-03-05 00:00, and the item was modified at 2020-03-06 00:00"
	s.want(s.state(report.ID), stale)
	must(0, os.CopyFS("copy", os.DirFS("repo")))
	s.load(inProd, "copy")
	s.want(s.state(report.ID), stale)
	s.load(ingest.Request{At: march(8)}, "copy")
	s.want(s.state(report.ID), "current")
}

func TestARebindingShowsInAProjectOlderThanEveryScan(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.project("repo", s.prod)
	s.scan(6)
	s.load(inProd, "repo")
	s.prod.Reports[0].Model = s.dev.Models[0].Ref
	s.scan(7)
	s.wantIn(s.state(s.prod.Reports[0].ID), "stale", "bound to another")
}

func TestACheckoutIsDatedByItsCommits(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Missing(t, "needs git")
	}
	s := newShop(t, storetest.SQLite)
	s.scan(2)
	s.project("repo", s.prod)
	git := func(day int, args ...string) {
		command := exec.CommandContext(t.Context(), "git", append([]string{"-C", "repo", "-c", "user.name=A", "-c", "user.email=a@shop.example"}, args...)...)
		command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_COMMITTER_DATE="+march(day).Format(time.RFC3339))
		must(command.Output())
	}
	git(1, "init")
	for day, folder := range []string{"Sales.SemanticModel", "Sales.Report"} {
		git(1, "add", folder)
		git(3+day, "commit", "-m", folder)
	}
	dates := func() (text string) {
		for _, a := range must(s.try(inProd, "repo")).Summary.Definitions {
			text += fmt.Sprint(a.Kind, " ", a.At.Short()[:10], " ", a.DatedBy, ";")
		}
		return text
	}
	s.want(dates(), "report 2020-03-04 commit;model 2020-03-03 commit;")
	s.write("repo/Sales.SemanticModel", company.Files{"definition.pbism": []byte("{}")})
	s.want(dates(), "report 2020-03-04 commit;model 2020-03-05 file time;")

	git(1, "clone", "--depth", "1", "--no-local", ".", "../shallow")
	s.wantIn(fmt.Sprint(must(s.try(inProd, "shallow/Sales.SemanticModel")).Summary.Definitions), "shallow clone")
}

func TestAReportsNameDoesNotOutweighItsModel(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	report := s.prod.Reports[0]
	s.project("repo", s.prod)
	report.Model = s.prod.AddModel("Staff", march(1)).Ref
	s.scan(2)
	s.want(s.load(inProd, "repo"), "report unattached, model stored Prod/Sales name")

	connect := func(day int, connection string) string {
		s.write("repo/Sales.Report", company.Files{"definition.pbir": fmt.Appendf(nil,
			`{"datasetReference": {"byConnection": {"connectionString": "Data Source=powerbi://h/v1.0/myorg/Dev;%s"}}}`, connection)})
		request := inProd
		if day > 0 {
			request.At = march(day)
		}
		s.load(request, "repo/Sales.Report")
		return s.state(report.ID)
	}
	s.wantIn(connect(3, "Initial Catalog=Stock"), "stale", "names the semantic model Stock")
	s.want(connect(4, "Initial Catalog=staff"), "current")

	// A deployment rebinds a report to its model's namesake.
	report.Model = s.prod.Models[0].Ref
	s.scan(4)
	s.wantIn(connect(0, "semanticModelId="+s.dev.Models[0].ID), "stale", "bound to another")
	s.want(connect(6, "semanticModelId="+s.dev.Models[0].ID), "current")
}

func TestThePathsInAZip(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.scan(2)
	s.project("repo", s.prod)
	load := func(rename func(string) string) string {
		plain := zipped("repo")
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		for _, entry := range must(zip.NewReader(bytes.NewReader(plain), int64(len(plain)))).File {
			entry.Name = rename(entry.Name)
			must(0, w.Copy(entry))
		}
		must(0, w.Close())
		s.write(".", company.Files{"repo.zip": archive.Bytes()})
		return s.load(inProd, "repo.zip")
	}
	s.wantIn(load(func(name string) string { return "../" + name }), "refused", "leaves the archive")
	s.want(load(func(name string) string { return strings.ReplaceAll(name, "/", `\`) }), "report stored Prod/Sales name, model stored Prod/Sales name")
}

func TestAProjectInATarIsRefusedByName(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.scan(2)
	s.project("repo", s.prod)
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(0, errors.Join(w.AddFS(os.DirFS("repo/Sales.SemanticModel")), w.Close()))
	s.write(".", company.Files{"repo.tar": archive.Bytes()})
	s.wantIn(s.load(inProd, "repo.tar"), "refused: repo.tar holds a Power BI project")
}

func TestTheServicesCurrentDefinitionOutranksAnUndatedFile(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.scan(2)
	report := s.prod.Reports[0]
	s.put(&report.Item, 3, ingest.DatedByService)
	report.Pages[0].Title = "Draft"
	s.write("draft.Report", s.tenant.ReportDefinition(report))
	s.want(s.load(inProd, "draft.Report"), "report outranked Prod/Sales logical id")
	s.want(s.load(ingest.Request{At: march(5)}, "draft.Report"), "report stored Prod/Sales logical id")
}

func TestBrokenFilesAreNamedAndTheRestIsKept(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	s.scan(2)
	s.project("repo", s.prod)
	s.write("repo/Sales.Report", company.Files{"definition/bookmarks/b.bookmark.json": []byte("{\n\"name\": ")})
	s.write(".", company.Files{"locked.pbix": []byte("\xd0\xcf\x11\xe0 not a zip")})
	s.wantIn(s.load(inProd, "locked.pbix", "repo"), "refused: locked.pbix")
	s.want(s.state(s.prod.Models[0].ID), "none")
	s.want(fmt.Sprint(must(s.try(inProd, "repo")).Summary.Unattached), "1")
	s.wantIn(s.state(s.prod.Reports[0].ID), "partial", "b.bookmark.json")
	s.want(s.state(s.prod.Models[0].ID), "current")

	s.project("linked", s.dev)
	if os.Symlink(s.dir+"/locked.pbix", "linked/Sales.Report/definition/reportExtensions.json") == nil {
		s.want(s.load(ingest.Request{Workspace: "Dev"}, "linked"), "report unattached, model stored Dev/Sales name")
	}
}

func TestSingleFilesAreKnownByContent(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	statement := s.prod.AddReport("Statement", company.Ref{}, march(1))
	statement.Paginated, statement.Query = true, &company.ModelQuery{Model: s.prod.Models[0].Ref, Measures: []string{"Total"}}
	s.scan(2)
	bim := s.prod.Models[0].Definition()["model.bim"]
	s.write("template", company.Files{"DataModelSchema": bim, "[Content_Types].xml": []byte("<Types/>"), "Report/StaticResources/logo.png": []byte("png")})
	s.write(".", company.Files{"Statement.xml": s.tenant.ReportDefinition(statement)["Statement.rdl"], "Sales.json": bim, "Sales.zip": zipped("template")})
	s.want(s.load(ingest.Request{}, "Statement.xml"), "report stored Prod/Statement name")
	s.want(s.load(inProd, "Sales.json"), "model stored Prod/Sales name")
	s.want(s.load(ingest.Request{Workspace: "Dev"}, "Sales.zip"), "model stored Dev/Sales name")
	s.want(s.load(ingest.Request{Item: "Dev/Sales", Stdin: bytes.NewReader(bim)}, "-"), "model stored Dev/Sales --item")
}

func TestDataflowsFindTheirItemByName(t *testing.T) {
	s := newShop(t, storetest.SQLite)
	first, second := s.prod.AddDataflow("Orders", march(1)), s.prod.AddDataflow("Stock", march(1))
	second.Gen2, second.Entities = true, []company.Entity{{Name: "Stock", Query: "let Source = 2 in Source"}}
	s.scan(2)
	s.write("flows", company.Files{"export.json": []byte(`{"name": "Orders", "entities": [], "pbi:mashup": {"document": "section Section1; shared Orders = 1;"}}`)})
	s.write("flows/x.Dataflow", second.Definition())
	s.want(s.load(ingest.Request{}, "flows"), "dataflow stored Prod/Orders name, dataflow stored Prod/Stock name")
	s.want(s.load(ingest.Request{}, "flows"), "dataflow unchanged Prod/Orders name, dataflow unchanged Prod/Stock name")
	held := must(s.scope(time.Time{}).DataflowDefinitions(t.Context(), []string{first.ID, second.ID}))
	if !strings.Contains(held[first.ID].Mashup, "Orders = 1") || !strings.Contains(held[second.ID].Mashup, "Source = 2") {
		t.Errorf("got %+v", held)
	}
	second.Modified = march(6)
	s.scan(7)
	s.wantIn(s.state(second.ID), "stale", "2020-03-06")
}
