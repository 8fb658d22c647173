package sql

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A case spells a result compactly: "a=t.x" is an unchanged column, "a~t.x+t.y" a
// computed one, "t.*" a star, and "?" marks an uncertain reference.
type testCase struct {
	name                     string
	dialect                  Dialect
	text                     string
	tables, outputs, filters string
	// extra lists named columns that are in neither outputs nor filters.
	extra, whole, problem string
}

func cases() []testCase {
	return []testCase{
		{name: "a line comment ends at the line break", dialect: TSQL,
			text:   "select a.x from a -- note\r\njoin b on a.k = b.k\n-- join c on c.k = a.k",
			tables: "a b", outputs: "x=a.x", filters: "a.k b.k"},
		{name: "comment markers inside strings are data",
			text:   "select x from a where f <> '--' and g = '/*' and h = 'it''s' union all select y from b",
			tables: "a b", outputs: "x=a.x+b.y", filters: "a.f a.g a.h"},
		{name: "comments nest", dialect: TSQL, text: "select /* a /* from b */ from c */ x from d", tables: "d", outputs: "x=d.x"},
		{name: "comments do not nest in Oracle", dialect: Oracle, text: "select /*+ a /* b */ x from d", tables: "d", outputs: "x=d.x"},
		{name: "brackets, spaces and TOP are T-SQL", dialect: TSQL,
			text:   "SELECT TOP (10) PERCENT WITH TIES [Unit Price] 'P', Total = o.[a]]b] * 2 FROM [My Db]..[Order Lines] o WITH (NOLOCK) ORDER BY Due DESC OPTION (RECOMPILE)",
			tables: "My Db..Order Lines", outputs: "P=Order Lines.Unit Price Total~Order Lines.a]b", filters: "Order Lines.Due"},
		{name: "an old-style hint is no function call", dialect: TSQL, text: "select x from srv.db.dbo.t (nolock) order by y",
			tables: "srv.db.dbo.t", outputs: "x=t.x", extra: "t.y"},
		{name: "a table without a schema leaves it unknown", dialect: Oracle,
			text:   "select e.nm, q'[it's -- x]' z from emp e, hr.dept@far d, dual where e.d = d.id(+) and rownum < 5 start with e.boss is null connect by prior e.id = e.boss",
			tables: "emp far..hr.dept", outputs: "nm=emp.nm z~", filters: "emp.d dept.id emp.boss emp.id"},
		{name: "a common table expression is not a table",
			text:   ";with recent (k, total) as (select id, sum(amt) from s.orders group by id), two as (select * from recent) select total from two",
			tables: "s.orders", outputs: "total~orders.amt", filters: "orders.id"},
		{name: "a common table expression may hide the table it reads", dialect: PostgreSQL,
			text: "with t as (select a as b from t) select b from t", tables: "t", outputs: "b=t.a"},
		{name: "recursion carries columns into others", dialect: TSQL,
			text:   "with r (a, b, c) as (select x, y, z from t union all select b, c, a from r where a < 9) select a from r",
			tables: "t", outputs: "a=t.x+t.y+t.z", filters: "t.x t.y t.z"},
		{name: "vendor syntax through ODBC is read",
			text:   "LOCKING ROW FOR ACCESS SEL TOP 5 a, {fn ucase(b)} c FROM db.t WHERE d > {d '2020-01-01'} QUALIFY row_number() over (partition by e order by f desc) = 1",
			tables: "db.t", outputs: "a=t.a c~t.b", filters: "t.d t.e t.f"},
		{name: "Teradata casts in brackets", dialect: Teradata, text: "sel a (format 'yyyy') (char(4)) y, b(integer) m from t where c (not casespecific) = 'x' sample 10",
			tables: "t", outputs: "y~t.a m~t.b?+t.integer", filters: "t.c"},
		{name: "other vendors' keywords are columns in T-SQL", dialect: TSQL, text: "select Interval i, Prior p, SysDate, Date 'd', $1.50 m from t",
			tables: "t", outputs: "i=t.Interval p=t.Prior SysDate=t.SysDate d=t.Date m~"},
		{name: "a column named by position is a problem", dialect: Snowflake, text: "select $1 a from t", tables: "t", outputs: "a~", problem: "position"},
		{name: "an odd item costs only itself", text: "select a b c, d from t where e <=> 1",
			tables: "t", outputs: "b=t.a d=t.d", filters: "t.e t.c?", problem: "not understood"},
		{name: "an unqualified name in a join is uncertain", text: "select x, b.y from a left outer join b using (k) where k > 0",
			tables: "a b", outputs: "x=a.x?+b.x? y=b.y", filters: "a.k b.k"},
		{name: "a derived table that lists a name takes it", text: "select x from a cross join (select y as x from b) d", tables: "a b", outputs: "x=b.y"},
		{name: "correlated subqueries see the outer tables",
			text:   "select (select max(b.v) from b where b.k = a.k) m from a where exists (select * from c where z = 1)",
			tables: "a b c", outputs: "m~b.v", filters: "b.k a.k c.z a.z?"},
		{name: "stars pass through subqueries", text: "select d.*, b.y from (select * from a) d join b on d.k = b.k",
			tables: "a b", outputs: "y=b.y a.*", filters: "a.k b.k"},
		{name: "an inner star does not reach the result", text: "select x from (select * from a) d", tables: "a", outputs: "x=a.x"},
		{name: "a union of stars depends on every column", text: "select * from a union all (select * from b)", tables: "a b", outputs: "a.* b.*", whole: "a b"},
		{name: "a star matched by position is a problem", text: "select x from a union all select * from b",
			tables: "a b", outputs: "x=a.x+b.x?", whole: "b", problem: "by position"},
		{name: "a subtracted query only filters", text: "select x from a except select y from b", tables: "a b", outputs: "x=a.x", filters: "b.y a.x"},
		{name: "a natural join may use any column", text: "select a.x from a natural join b", tables: "a b", outputs: "x=a.x", whole: "a b"},
		{name: "BigQuery paths", dialect: BigQuery,
			text:   "select s.* except (secret), u.addr.city, # why\n from `my-proj.ds.sales` s join other-proj-12.ds.users u on s.k = u.k where date_trunc(s.d, MONTH) > date '2020-01-01'",
			tables: "my-proj.ds.sales other-proj-12.ds.users", outputs: "city~users.addr sales.* -sales.secret", filters: "sales.k users.k sales.d", extra: "sales.secret"},
		{name: "arrays are not tables", dialect: BigQuery, text: "select i.sku, g.n from d.t t, unnest(t.items) i, t.tags g",
			tables: "d.t", outputs: "sku~t.items n~t.tags", filters: "t.items t.tags"},
		{name: "Snowflake paths, flattening and star modifiers", dialect: Snowflake,
			text:   "use schema db.s; select t.* exclude a rename (b as c), f.value:id::int n // x\nfrom t, lateral flatten(input => t.j) f where t.s ilike $$a'b$$",
			tables: "db.s.t", outputs: "c=t.b n~t.j t.* -t.a -t.b", filters: "t.j t.s", extra: "t.a"},
		{name: "MySQL quotes and escapes", dialect: MySQL, text: "select `a b`, 'x\\' from y' z from `d`.`t` use index (i) where c > now() - interval 3 day limit 1, 2",
			tables: "d.t", outputs: "a b=t.a b z~", filters: "t.c"},
		{name: "Spark lateral views", dialect: Spark, text: "select e from c.s.t lateral view outer explode(arr) x as e", tables: "c.s.t", outputs: "e~t.arr", filters: "t.arr"},
		{name: "PostgreSQL operators", dialect: PostgreSQL,
			text:   `select distinct on (k) "A"::double precision, j->>'x' v, count(*) filter (where ok) over w n, arr[1] f from t window w as (order by d)`,
			tables: "t", outputs: "A~t.A v~t.j n~t.ok+t.d f~t.arr", filters: "t.k"},
		{name: "types and date parts are not columns", dialect: TSQL,
			text:   "select cast(a as decimal(9,2)) a, convert(varchar(10), b, 120) b, dateadd(dd, 1, c) c, extract(year from d) d, year, sum(e) over (order by f rows between unbounded preceding and current row) e from t",
			tables: "t", outputs: "a~t.a b~t.b c~t.c d~t.d year=t.year e~t.e+t.f"},
		{name: "DATEDIFF with two arguments has no date part", dialect: MySQL, text: "select datediff(day, b) n from t", tables: "t", outputs: "n~t.day+t.b"},
		{name: "CASE reads every branch", text: "select case when a is not null and b not in (1, 2) then c else left(d, 1) end e from t", tables: "t", outputs: "e~t.a+t.b+t.c+t.d"},
		{name: "grouping by position", dialect: PostgreSQL, text: "select a, sum(b) s from t group by 1 order by s", tables: "t", outputs: "a=t.a s~t.b", filters: "t.a"},
		{name: "APPLY sees the tables before it", dialect: TSQL,
			text:   "select l.v from a outer apply (select top 1 b.v from b where b.k = a.k order by b.d) l",
			tables: "a b", outputs: "v=b.v", filters: "b.k a.k b.d"},
		{name: "joins nest", text: "select a.x from (a join b on a.k = b.k) join c join d on c.j = d.j on a.i = c.i",
			tables: "a b c d", outputs: "x=a.x", filters: "a.k b.k c.j d.j a.i c.i"},
		{name: "PIVOT", dialect: TSQL, text: "select r, [2020] from (select r, y, v from t) s pivot (sum(v) for y in ([2020], [2021])) p",
			tables: "t", outputs: "r=t.r 2020~t.v+t.y", filters: "t.v t.y t.r"},
		{name: "UNPIVOT", dialect: TSQL, text: "select k, v from t unpivot (v for m in (jan, feb)) u", tables: "t", outputs: "k=t.k v~t.jan+t.feb", filters: "t.jan t.feb"},
		{name: "temporary tables are followed", dialect: TSQL,
			text: `use dw set nocount on declare @d date = (select max(d) from cal), @n int
				if object_id('tempdb..#a') is not null drop table #a
				select x as y into #a from t where z > @d
				declare @b table (w int, primary key (w)) insert into @b select y from #a
				select w from @b`,
			tables: "dw..cal dw..t", outputs: "w=t.x", filters: "cal.d t.z"},
		{name: "WITH may feed an INSERT", dialect: TSQL, text: "create table #a (y int); with c as (select x from t) insert #a select x from c; select * from #a", tables: "t", outputs: "y=t.x"},
		{name: "OPENQUERY is read on its server", dialect: TSQL, text: "select q.a from openquery(far, 'select x a from s.t where y = ''1''') q",
			tables: "far..s.t", outputs: "a=t.x", filters: "t.y"},
		{name: "a literal given to EXEC is read", dialect: TSQL, text: "exec sp_executesql N'select x from t'", tables: "t", outputs: "x=t.x"},
		{name: "SQL built as text is a problem", dialect: TSQL, text: "exec ('select x from ' + @t)", problem: "builds as text"},
		{name: "a procedure is an origin with unknown contents", dialect: TSQL, text: "EXEC dbo.Load @year = 2020, @pw = 'hunter2'", tables: "dbo.Load()", outputs: "Load.*", problem: "stored procedure"},
		{name: "a procedure needs no EXEC", dialect: TSQL, text: "dbo.Load 2020", tables: "dbo.Load()", outputs: "Load.*", problem: "stored procedure"},
		{name: "ODBC calls", text: "{call s.p(1)}", tables: "s.p()", outputs: "p.*", problem: "stored procedure"},
		{name: "table functions", dialect: Oracle, text: "select x from table(pkg.f(1))", tables: "pkg.f()", outputs: "x=f.x", problem: "table function"},
		{name: "a user's function may read anything", dialect: TSQL, text: "select dbo.Rate(c) r from t", tables: "t", outputs: "r~t.c", problem: "calls a function"},
		{name: "connection strings are not read", dialect: TSQL, text: "select x from openrowset('p', 'pwd=hunter2', 'q') r", outputs: "x=", problem: "external source"},
		{name: "cut-off text keeps what came before", text: "select x from t where y = 'hunter2", tables: "t", outputs: "x=t.x", filters: "t.y", problem: "not closed"},
		{name: "names in skipped text are possible columns", text: "select x from a q r join b on k",
			tables: "a b", outputs: "x=a.x", filters: "a.r? b.r? a.k? b.k?", whole: "b", problem: "not understood"},
		{name: "no query", text: " -- nothing", problem: "no query"},
	}
}

func TestAnalyse(t *testing.T) {
	for _, c := range cases() {
		t.Run(c.name, func(t *testing.T) {
			r := Analyse(c.text, c.dialect)
			check := func(what, got, want string) {
				if got != want {
					t.Errorf("%s = %q, want %q", what, got, want)
				}
			}
			check("tables", spellTables(r), c.tables)
			check("outputs", spellOutputs(r), c.outputs)
			check("filters", spellRefs(r, r.Filters, " "), c.filters)
			check("other named columns", spellRefs(r, onlyNamed(r), " "), c.extra)
			var whole []string
			for _, i := range r.Whole {
				whole = append(whole, r.Tables[i].Name)
			}
			check("whole tables", strings.Join(whole, " "), c.whole)
			reasons := fmt.Sprint(r.Problems)
			if (c.problem == "") != (len(r.Problems) == 0) || !strings.Contains(reasons, c.problem) {
				t.Errorf("problems = %s, want %q", reasons, c.problem)
			}
			if strings.Contains(fmt.Sprint(r), "hunter2") {
				t.Errorf("a string literal leaked: %v", r)
			}
		})
	}
}

func spellTables(r Result) string {
	var all []string
	for _, t := range r.Tables {
		s := strings.TrimLeft(strings.Join([]string{t.Server, t.Database, t.Schema, t.Name}, "."), ".")
		if t.Procedure {
			s += "()"
		}
		all = append(all, s)
	}
	return strings.Join(all, " ")
}

func spellRefs(r Result, refs []Ref, separator string) string {
	var all []string
	for _, ref := range refs {
		s := r.Tables[ref.Table].Name + "." + ref.Column
		if !ref.Certain {
			s += "?"
		}
		all = append(all, s)
	}
	return strings.Join(all, separator)
}

func spellOutputs(r Result) string {
	var all []string
	for _, o := range r.Outputs {
		sign := "="
		if o.Computed {
			sign = "~"
		}
		all = append(all, o.Name+sign+spellRefs(r, o.From, "+"))
	}
	for _, i := range r.Stars {
		all = append(all, r.Tables[i].Name+".*")
	}
	for _, ref := range r.Excluded {
		all = append(all, "-"+spellRefs(r, []Ref{ref}, ""))
	}
	return strings.Join(all, " ")
}

func onlyNamed(r Result) []Ref {
	used := slices.Clone(r.Filters)
	for _, o := range r.Outputs {
		used = append(used, o.From...)
	}
	return slices.DeleteFunc(slices.Clone(r.Named), func(n Ref) bool {
		return slices.ContainsFunc(used, func(u Ref) bool { return u.Table == n.Table && u.Column == n.Column })
	})
}

func TestHostileQueriesEndWithAProblem(t *testing.T) {
	var doubling strings.Builder
	doubling.WriteString("with c0 as (select a, b from t)")
	for i := range 60 {
		fmt.Fprintf(&doubling, ", c%d as (select * from c%d x, c%d y)", i+1, i, i)
	}
	for name, text := range map[string]string{
		"brackets":   "select " + strings.Repeat("(", 50_000),
		"subqueries": strings.Repeat("select * from (", 10_000),
		"cases":      "select " + strings.Repeat("case when ", 20_000),
		"pivots":     "select 1 from a" + strings.Repeat(" join b on 1 pivot (sum(v) for y in (1))", 2_000),
		"doubling":   doubling.String() + " select * from c60",
	} {
		if r := Analyse(text, Generic); len(r.Problems) == 0 {
			t.Errorf("%s: no problem reported", name)
		}
	}
}

func FuzzAnalyse(f *testing.F) {
	for _, c := range cases() {
		f.Add(c.text, uint8(c.dialect))
	}
	f.Fuzz(func(t *testing.T, text string, dialect uint8) {
		r := Analyse(text, Dialect(dialect)%(Teradata+1))
		refs := slices.Concat(r.Named, r.Filters, r.Excluded)
		for _, o := range r.Outputs {
			refs = append(refs, o.From...)
		}
		for _, i := range slices.Concat(r.Stars, r.Whole) {
			refs = append(refs, Ref{Table: i})
		}
		for _, ref := range refs {
			if ref.Table < 0 || ref.Table >= len(r.Tables) {
				t.Fatalf("%v points outside %v", ref, r.Tables)
			}
		}
		for _, p := range r.Problems {
			if p.Offset < 0 || p.Offset > len(text) {
				t.Fatalf("%v lies outside the text", p)
			}
		}
	})
}
