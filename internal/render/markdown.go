package render

import (
	"io"
	"regexp"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/review"
)

// A comment on GitHub holds 65,536 characters. Each section has its share, in bytes, so that none can crowd out another.
const (
	changesBudget = 26_000
	tenantBudget  = 10_000
	gapsBudget    = 6_000
	detailsBudget = 18_000
)

// DiffMarkdown writes a comparison as a comment for a pull request.
func DiffMarkdown(w io.Writer, d review.Diff) error {
	text := "## Headwater: what this change means\n\n" + plainMarkdown(strings.Join(d.Summary.Narrate(), " ")) + "\n"
	if len(d.Rows) > 0 {
		text += "\n" + markdownTable(changeLines(d.Rows), changesBudget)
	}
	var tenant, gaps, details []string
	for _, reach := range d.Summary.Tenant {
		block := "\n" + plainMarkdown(reach.Sentence) + "\n"
		if len(reach.Items) > 0 {
			block += "\n" + markdownTable(reach.Items, tenantBudget/len(d.Summary.Tenant)-len(block)-500)
		}
		tenant = append(tenant, block)
	}
	for _, gap := range d.Gaps {
		gaps = append(gaps, "- "+plainMarkdown(gap.Reason)+"\n")
	}
	for _, row := range d.Rows {
		if hasDetail(row) {
			details = append(details, markdownDetail(row))
		}
	}
	text += section("In the tenant", "", tenant, tenantBudget) + section("Not seen", "\n", gaps, gapsBudget) +
		section("Details", "", details, detailsBudget) + "\n" + plainMarkdown(d.Summary.IgnoredInWords()) + "\n"
	_, err := io.WriteString(w, text)
	return err
}

func section(title, lead string, blocks []string, budget int) string {
	if len(blocks) == 0 {
		return ""
	}
	return "\n### " + title + "\n" + lead + within(blocks, budget)
}

// within joins the blocks that fit, and counts the rest.
func within(blocks []string, budget int) string {
	var b strings.Builder
	for i, block := range blocks {
		if b.Len()+len(block) > budget {
			return b.String() + "\n" + answer.Number(len(blocks)-i) + " more did not fit in a comment; `--format json` lists them all.\n"
		}
		b.WriteString(block)
	}
	return b.String()
}

func markdownTable[R any](list []R, budget int) string {
	rows := recordsOf(list)
	head, rule, lines := "|", "|", make([]string, rows.count())
	for _, c := range rows.shown() {
		head, rule = head+" "+c.heading+" |", rule+"---|"
		for r := range lines {
			lines[r] += "| " + plainMarkdown(rows.cell(r, c).short()) + " "
		}
	}
	for r := range lines {
		lines[r] += "|\n"
	}
	return head + "\n" + rule + "\n" + within(lines, budget)
}

func markdownDetail(row review.Row) string {
	var b strings.Builder
	b.WriteString("\n#### " + plainMarkdown(whatChanged(row)) + "\n")
	for _, p := range shownProperties(row) {
		switch {
		case !p.Code:
			b.WriteString("\n" + plainMarkdown(propertyInWords(p)) + "\n")
		case p.Before == p.After:
			b.WriteString("\n" + plainMarkdown(p.Name) + ": " + hiddenChange + "\n")
		default:
			b.WriteString("\n" + plainMarkdown(p.Name) + ":\n\n" + fenced(hunksOf(string(p.Before), string(p.After))))
		}
	}
	for i, line := range visualsInWords(row) {
		if i == 0 {
			b.WriteString("\nReaches " + answer.Count(len(row.Visuals), "visual") + ":\n\n")
		}
		b.WriteString("- " + plainMarkdown(line) + "\n")
	}
	return b.String()
}

var backticks = regexp.MustCompile("`{3,}")

// fenced writes a unified diff inside a fence that nothing in it can close.
func fenced(hunks []hunk) string {
	const most = 4000
	var b strings.Builder
	add := func(mark string, lines ...string) {
		for _, line := range lines {
			b.WriteString(mark + line + "\n")
		}
	}
	for _, h := range hunks {
		switch {
		case h.skipped > 0:
			add("  ", h.skippedInWords())
		case h.same:
			add("  ", h.after...)
		default:
			add("- ", h.before...)
			add("+ ", h.after...)
		}
	}
	text, fence := b.String(), "```"
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "\n  … cut short\n"
	}
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	return fence + "diff\n" + text + fence + "\n"
}

var (
	markdownSigns = regexp.MustCompile("[\\\\`*_\\[\\]|~$]|^[-+=#]")
	// GitHub finds mentions, references, addresses and emoji after it has undone escapes, so those are split by an invisible joiner.
	markdownMagic = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@", "@&#8288;", "#", "#&#8288;", "://", ":&#8288;//", "www.", "www&#8288;.")
)

// plainMarkdown keeps any text from becoming markup, a link or a mention.
func plainMarkdown(text string) string {
	const longest = 600
	if text = strings.TrimSpace(Line(text)); len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return markdownMagic.Replace(markdownSigns.ReplaceAllString(text, `\$0`))
}
