package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/admin"
	"github.com/headwater-bi/headwater/internal/store"
)

// SubscriptionSummary counts the subscriptions that are known.
type SubscriptionSummary struct {
	Subscriptions *int `json:"subscriptions"`
}

// Narrate counts the subscriptions.
func (s SubscriptionSummary) Narrate() []string { return narrateCount(s.Subscriptions, "subscription") }

// Mailing is one subscription.
type Mailing struct {
	SubscriptionID answer.Text `json:"subscription_id"`
	Title          answer.Text `json:"title" table:"Subscription"`
	Page           answer.Text `json:"page"`
	Enabled        *bool       `json:"enabled"`
	State          string      `json:"-" table:"State"`
	Frequency      answer.Text `json:"frequency" table:"Frequency"`
	Start          answer.Time `json:"start"`
	End            answer.Time `json:"end" table:"Ends,omitempty"`
	Owner          answer.Text `json:"owner" table:"Owner,omitempty"`
	Recipients     *[]string   `json:"recipients" table:"Recipients,omitempty"`
}

func (m Mailing) String() string { return string(cmp.Or(m.Title, m.SubscriptionID)) }

func (m Mailing) compare(other Mailing) int {
	return cmp.Or(CompareNames(m.Title, other.Title), cmp.Compare(m.SubscriptionID, other.SubscriptionID))
}

func mailing(s estate.Subscription) Mailing {
	return Mailing{
		SubscriptionID: answer.Text(s.ID), Title: answer.Text(s.Title), Page: answer.Text(s.Page),
		Enabled: s.Enabled, State: inWords(s.Enabled, "on", "off"), Frequency: answer.Text(s.Frequency),
		Start: answer.Time(s.Start), End: answer.Time(s.End),
		Owner: answer.Text(s.Owner.Label()), Recipients: knownList(convert(s.Recipients, estate.Principal.Label)),
	}
}

// SubscriptionRow is a subscription with the report or dashboard that it mails.
type SubscriptionRow struct {
	Located
	Mailing
	ShownID string `json:"-" table:"Id"`
}

// ListSubscriptions lists the subscriptions to items that are not known to be deleted.
func ListSubscriptions(ctx context.Context, s Scope, _ NoParams) (a answer.Answer[SubscriptionSummary, SubscriptionRow], err error) {
	held, err := allFacts(ctx, s, estate.Subscriptions, admin.Subscriptions)
	if err != nil {
		return a, err
	}
	places, err := s.locator(ctx, slices.Collect(maps.Keys(held)))
	if err != nil {
		return a, err
	}
	var oldest Coverage
	for id, facts := range held {
		if item := places.items[id]; item != nil && !item.Live() {
			continue
		}
		oldest = oldest.and(facts.Coverage)
		for _, sub := range facts.Entries {
			a.Rows = append(a.Rows, SubscriptionRow{places.locate(id, sub.ItemKind, sub.ItemName), mailing(sub), id})
		}
	}
	slices.SortFunc(a.Rows, func(x, y SubscriptionRow) int {
		return cmp.Or(x.Located.compare(y.Located), x.Mailing.compare(y.Mailing))
	})
	a.AsOf, a.Summary.Subscriptions = answer.Time(oldest.Seen), oldest.count(len(a.Rows))
	items, err := s.ordinaryOf(ctx, estate.Report, estate.Dashboard)
	a.Gaps = perItemGaps(estate.Subscriptions, held, convert(items, func(i *store.Item) string { return i.ID }), "reports and dashboards")
	if len(held) > 0 && s.View.Snapshot == 0 {
		a.Gaps = append(a.Gaps, answer.Gap{Kind: GapPartlyCollected, Reason: "No scan is stored, so other items may have subscriptions too."})
	}
	return a, err
}

// Who can open a shared link.
const (
	AudiencePublic       = "public"
	AudienceOrganization = "organization"
)

// LinkSummary counts each kind of link.
type LinkSummary struct {
	Public       *int `json:"public"`
	Organization *int `json:"organization"`
}

// Narrate counts the kinds that were collected.
func (s LinkSummary) Narrate() []string {
	var counts []string
	if s.Public != nil {
		counts = append(counts, answer.Count(*s.Public, "publish-to-web link"))
	}
	if s.Organization != nil {
		counts = append(counts, answer.Count(*s.Organization, "organisation-wide link"))
	}
	if counts == nil {
		return nil
	}
	return []string{answer.List(counts) + "."}
}

// Share is one link that opens an item widely.
type Share struct {
	Audience string      `json:"audience" table:"Open to"`
	Right    answer.Text `json:"right" table:"Right"`
	SharedBy answer.Text `json:"shared_by" table:"Shared by"`
}

func (s Share) String() string {
	return fmt.Sprintf("shared by %s", cmp.Or(s.SharedBy, "someone unknown"))
}

func (s Share) compare(other Share) int {
	return cmp.Or(cmp.Compare(s.SharedBy, other.SharedBy), cmp.Compare(s.Right, other.Right))
}

func share(audience string, link estate.SharedLink) Share {
	return Share{audience, answer.Text(link.Right), answer.Text(link.Sharer.Label())}
}

// LinkRow is a link with the item that it opens.
type LinkRow struct {
	Located
	Share
	LabelID answer.Text `json:"label_id"`
	Label   answer.Text `json:"label" table:"Label,omitempty"`
	ShownID string      `json:"-" table:"Id"`
}

// ListLinks lists the publish-to-web links, then the organisation-wide ones.
func ListLinks(ctx context.Context, s Scope, _ NoParams) (a answer.Answer[LinkSummary, LinkRow], err error) {
	public, publicCoverage, err := s.linkRows(ctx, estate.PublicLinks, AudiencePublic)
	if err != nil {
		return a, err
	}
	wide, wideCoverage, err := s.linkRows(ctx, estate.OrganizationLinks, AudienceOrganization)
	a.AsOf = answer.Time(publicCoverage.and(wideCoverage).Seen)
	a.Summary, a.Rows = LinkSummary{publicCoverage.count(len(public)), wideCoverage.count(len(wide))}, slices.Concat(public, wide)
	a.Gaps = slices.Concat(publicCoverage.Gaps(estate.PublicLinks), wideCoverage.Gaps(estate.OrganizationLinks))
	return a, err
}

func (s Scope) linkRows(ctx context.Context, stream estate.Stream, audience string) ([]LinkRow, Coverage, error) {
	links, err := tenantFacts(ctx, s, stream, admin.Links)
	if err != nil {
		return nil, Coverage{}, err
	}
	places, err := s.locator(ctx, convert(links.Entries, func(l estate.SharedLink) string { return l.ItemID }))
	if err != nil {
		return nil, Coverage{}, err
	}
	labels, err := s.Labels(ctx)
	rows := convert(links.Entries, func(l estate.SharedLink) LinkRow {
		row := LinkRow{Located: places.locate(l.ItemID, l.ItemKind, l.ItemName), Share: share(audience, l), ShownID: l.ItemID}
		if item := places.items[l.ItemID]; item != nil {
			row.LabelID, row.Label = answer.Text(item.LabelID), answer.Text(labels.ByID[item.LabelID].FullName())
		}
		return row
	})
	slices.SortFunc(rows, func(x, y LinkRow) int { return cmp.Or(x.Located.compare(y.Located), x.Share.compare(y.Share)) })
	return rows, links.Coverage, err
}
