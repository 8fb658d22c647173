package web

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/certify/health"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

const cardsPerPage = 40

func standingPill(s health.Standing) ui.Cell {
	return map[health.Standing]ui.Cell{
		health.Valid: ui.Pill("Approved", ui.Good), health.ExpiresSoon: ui.Pill("Expires soon", ui.Info), health.Lapsed: ui.Pill("Expired", ui.Bad),
		health.Unverified: ui.Pill("Approved, may have changed", ui.Warning),
		health.InReview:   ui.Pill("Changed since review", ui.Bad), health.Revoked: ui.Pill("Revoked", ui.Bad), health.Unreviewed: ui.Pill("Not reviewed", ui.Muted),
	}[s]
}

func showHub(v *visit) error {
	v.Lead = "Data to build on. Each item here shows a certified badge, and its certificate says whether a review stands behind that."
	v.addDomainFilter(ui.Input{Type: "search", Name: "text", Label: "Find", Hint: "revenue", Wide: true})
	a, err := ask[health.Hub](v, "certify hub", "", v.picked("domain", "text"))
	if err != nil {
		return err
	}
	if len(a.Rows) == 0 {
		v.Add(ui.NewCard("", ui.Empty{Title: "No certified items", Advice: "Nothing that matches shows a certified badge.",
			Next: ui.Link{Text: "Browse the catalog", Href: v.href("/catalog")}}))
		return nil
	}
	v.exports["certified"] = a
	v.Buttons = []ui.Link{{Text: "CSV", Href: v.here("export", "certified.csv")}, {Text: "Excel", Href: v.here("export", "certified.xlsx")}}
	pages := slices.Collect(slices.Chunk(a.Rows, cardsPerPage))
	number := min(v.number("certified.page", 1), len(pages))
	for rows := pages[number-1]; len(rows) > 0; {
		end := slices.IndexFunc(rows, func(r health.HubRow) bool { return r.Domain != rows[0].Domain })
		if end < 0 {
			end = len(rows)
		}
		v.addDomain(a, rows[:end])
		rows = rows[end:]
	}
	var turns ui.Buttons
	if number > 1 {
		turns = append(turns, ui.Link{Text: "Previous", Href: v.here("certified.page", strconv.Itoa(number-1))})
	}
	if number < len(pages) {
		turns = append(turns, ui.Link{Text: "Next", Href: v.here("certified.page", strconv.Itoa(number+1))})
	}
	if turns != nil {
		v.Add(turns)
	}
	return nil
}

// addDomain shows some of one domain's items, two abreast.
func (v *visit) addDomain(all health.Hub, rows []health.HubRow) {
	domain := rows[0].Domain
	title := cmp.Or(string(domain), "In no domain")
	if all.Rows[0].Domain == "" {
		title = "Certified items"
	}
	card := ui.Card{Title: title, Note: answer.Count(len(where(all, func(r *health.HubRow) bool { return r.Domain == domain }).Rows), "item")}
	for pair := range slices.Chunk(rows, 2) {
		columns := ui.Columns{Even: true, Main: []ui.Block{v.hubCard(pair[0])}}
		if len(pair) > 1 {
			columns.Side = []ui.Block{v.hubCard(pair[1])}
		}
		card.Blocks = append(card.Blocks, columns)
	}
	v.Add(card)
}

func (v *visit) hubCard(r health.HubRow) ui.Card {
	description := ui.Text(r.Description)
	if r.Description == "" {
		description = ui.Cell{Text: "Its owner has not described it.", Tone: ui.Muted}
	}
	certificate := standingPill(r.Certificate)
	if r.Certificate == health.Valid || r.Certificate == health.ExpiresSoon || r.Certificate == health.Unverified {
		certificate.Note = "until " + ui.Day(r.Expires).Text
	}
	facts := ui.Facts{{Label: "Owner", Value: ui.Known(r.Owner)}}
	facts.Add("Team", ui.Text(r.OwningGroup))
	facts.Add("Certificate", certificate)
	card := ui.NewCard("", v.itemCell(r.Entry), description, facts)
	if r.URL != "" {
		card.Blocks = append(card.Blocks, ui.Buttons{{Text: "Open in Power BI", Href: string(r.URL), Icon: "outside"}})
	}
	return card
}
