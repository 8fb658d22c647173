package health

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/certify"
	"github.com/headwater-bi/headwater/internal/store"
)

// Standing is where an item's certificate stands, for those who rely on the item.
type Standing string

// The standings.
const (
	Valid       Standing = "valid"
	ExpiresSoon Standing = "expiring"
	// Unverified is in force, though the item may have changed unseen.
	Unverified Standing = "unverified"
	Lapsed     Standing = "expired"
	InReview   Standing = "changed"
	Revoked    Standing = "revoked"
	Unreviewed Standing = "none"
)

func (r *register) standing(item *store.Item) Standing {
	switch c, exists := r.latest[item.ID]; {
	case !exists:
		return Unreviewed
	case r.unsure[item.ID].Kind != "":
		return Unverified
	case r.expiresSoon(c):
		return ExpiresSoon
	case c.InForce():
		return Valid
	case c.State == certify.Expired:
		return Lapsed
	case c.State == certify.Changed:
		return InReview
	}
	return Revoked
}

// HubParams narrows the hub.
type HubParams struct {
	Domain string `query:"domain" doc:"only items in this domain of the settings, or none"`
	Text   string `query:"text" doc:"only items whose name, workspace and description hold all these words"`
}

// Hub is the answer to ListHub.
type Hub = answer.Answer[HubSummary, HubRow]

// HubSummary counts the items with a certified badge.
type HubSummary struct {
	Items int `json:"items"`
	// Approved counts those whose certificate is in force.
	Approved int `json:"approved"`
}

// Narrate gives the counts.
func (s HubSummary) Narrate() []string {
	return []string{fmt.Sprintf("%s, %s with a certificate in force.", answer.Count(s.Items, "certified item"), answer.Number(s.Approved))}
}

// HubRow is one item, as its readers need to know it.
type HubRow struct {
	Placed
	OwningGroup answer.Text `json:"owning_group" table:"Group,omitempty"`
	Certificate Standing    `json:"certificate" table:"Certificate"`
	Approved    answer.Time `json:"approved"`
	Expires     answer.Time `json:"expires" table:"Expires,omitempty"`
	Description answer.Text `json:"description" table:"Description,omitempty"`
}

func (r *register) hubRow(item *store.Item, groups map[string]certify.Group) HubRow {
	c := r.latest[item.ID]
	return HubRow{r.place(item), answer.Text(groups[item.ID].Name), r.standing(item), answer.Time(c.Approved), answer.Time(c.Expires), answer.Text(item.Description)}
}

// ListHub lists the certified items by domain.
func ListHub(ctx context.Context, s catalog.Scope, p HubParams) (Hub, error) {
	a := catalog.NewAnswer[HubSummary, HubRow](s)
	r, err := openRegister(ctx, s, p.Domain)
	if err != nil {
		return a, err
	}
	groups, err := certify.Groups(ctx, s)
	for _, item := range r.trusted() {
		if !item.Veiled && mentions(p.Text, item.Name, r.workspaces.Name(item.WorkspaceID), item.Description) {
			if a.Rows = append(a.Rows, r.hubRow(item, groups)); r.latest[item.ID].InForce() {
				a.Summary.Approved++
			}
		}
	}
	if hidden := r.countHidden(); hidden > 0 {
		a.Gaps = append(a.Gaps, catalog.HiddenGap(hidden))
	}
	slices.SortFunc(a.Rows, func(x, y HubRow) int { return x.compare(&y.Placed) })
	a.Summary.Items = len(a.Rows)
	return a, err
}

// countHidden ignores the filters, which would otherwise tell something of what is hidden.
func (r *register) countHidden() (n int) {
	for _, item := range r.byID {
		if item.Veiled && item.Trusted() && ordinary(item) {
			n++
		}
	}
	return n
}

func mentions(words string, texts ...string) bool {
	text := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(text, word) })
}

// DomainParams chooses a domain.
type DomainParams struct {
	Domain string `query:"domain" doc:"only items in this domain of the settings, or none"`
}

// Catalog is the answer to ListCatalog.
type Catalog = answer.Answer[CatalogSummary, CatalogRow]

// CatalogSummary counts the rows.
type CatalogSummary struct {
	Items int `json:"items"`
}

// Narrate gives the count.
func (s CatalogSummary) Narrate() []string {
	return []string{answer.Count(s.Items, "item") + " with an endorsement or a certificate in force."}
}

// CatalogRow is all that is known of one item's endorsement.
type CatalogRow struct {
	HubRow
	LabelID     answer.Text `json:"label_id"`
	Label       answer.Text `json:"label"`
	CertifiedBy answer.Text `json:"certified_by"`
	// EndorsementSeen is the first scan that showed the present endorsement, which may be older.
	EndorsementSeen answer.Time `json:"endorsement_seen"`
	Request         answer.Text `json:"request"`
	Steward         answer.Text `json:"steward"`
	Council         answer.Text `json:"council"`
	Flags           []string    `json:"flags"`
}

// ListCatalog lists every endorsed item, with its certificate and findings.
func ListCatalog(ctx context.Context, s catalog.Scope, p DomainParams) (a Catalog, err error) {
	r, err := openRegister(ctx, s, p.Domain)
	if err != nil {
		return a, err
	}
	findings, err := r.check(ctx, slices.DeleteFunc(Flags(), func(f Flag) bool { return f == Unrestricted }))
	if err != nil {
		return a, err
	}
	flagged := map[string][]string{}
	for _, f := range findings.Rows {
		flagged[f.ID] = append(flagged[f.ID], string(f.Flag))
	}
	a.AsOf, a.Gaps = findings.AsOf, findings.Gaps
	a.Rows, err = r.catalogRows(ctx, flagged)
	slices.SortFunc(a.Rows, func(x, y CatalogRow) int { return x.compare(&y.Placed) })
	a.Summary.Items = len(a.Rows)
	return a, err
}

func (r *register) catalogRows(ctx context.Context, flagged map[string][]string) (rows []CatalogRow, err error) {
	groups, err := certify.Groups(ctx, r.Scope)
	if err != nil {
		return nil, err
	}
	labels, err := r.Labels(ctx)
	if err != nil {
		return nil, err
	}
	t, err := r.timeline(ctx)
	for _, item := range r.items {
		c, exists := r.latest[item.ID]
		if item.Endorsement == "" && !c.InForce() {
			continue
		}
		row := CatalogRow{
			HubRow: r.hubRow(item, groups), LabelID: answer.Text(item.LabelID), Label: answer.Text(labels.ByID[item.LabelID].FullName()),
			CertifiedBy: answer.Text(item.CertifiedBy), Steward: answer.Text(c.Steward), Council: answer.Text(c.Council), Flags: flagged[item.ID],
		}
		if exists {
			row.Request = answer.Text(c.RequestID())
		}
		for _, s := range t.steps(item.ID) {
			if item.Endorsement != "" && level(s.was) != level(s.became) {
				row.EndorsementSeen = answer.Time(s.by)
			}
		}
		rows = append(rows, row)
	}
	return rows, err
}
