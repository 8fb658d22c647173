package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// ProfileFacts is what the admin data adds to a profile. A list is null unless it is known.
type ProfileFacts struct {
	Capacity          answer.Text    `json:"capacity"`
	Pipeline          *PipelineStage `json:"pipeline"`
	Refresh           *RefreshState  `json:"refresh"`
	NeedsGateway      *bool          `json:"needs_gateway"`
	PublicLinks       *[]Share       `json:"public_links"`
	OrganizationLinks *[]Share       `json:"organization_links"`
	Subscriptions     *[]Mailing     `json:"subscriptions"`
}

// profiler adds admin data to the profile of one item.
type profiler struct {
	Scope
	*Profile
	item *store.Item
	// lacking names the streams that bear on the item and are not known for it.
	lacking []string
}

func (s Scope) addFacts(ctx context.Context, a *Profile, item, workspace *store.Item) error {
	p := &profiler{Scope: s, Profile: a, item: item}
	var err error
	switch item.Kind {
	case estate.Model:
		err = errors.Join(p.addRefresh(ctx), p.addGatewayNeed(ctx))
	case estate.Report:
		err = errors.Join(p.addLinks(ctx), p.addSubscriptions(ctx))
	case estate.Dashboard:
		err = p.addSubscriptions(ctx)
	case estate.Dataflow:
		err = p.addEntities(ctx)
	}
	if workspace != nil {
		err = errors.Join(err, p.addCapacity(ctx, workspace), p.addStage(ctx, workspace))
	}
	if len(p.lacking) > 0 {
		a.Gaps = append(a.Gaps, answer.Gap{Kind: GapNotCollected, Subject: answer.Text(item.ID),
			Reason: Sentence("the stored admin data does not cover it for %s; %s", answer.List(p.lacking), howToCollect)})
	}
	return err
}

func (p *profiler) note(stream estate.Stream, known bool) {
	if !known {
		p.lacking = append(p.lacking, stream.Noun())
	}
}

func (p *profiler) addRefresh(ctx context.Context) error {
	refreshes, err := p.Refreshes(ctx)
	refresh, listed := refreshes.ByID[p.item.ID]
	if listed {
		p.Summary.Refresh = new(refreshState(refresh))
	}
	p.note(estate.Refreshes, listed || refreshes.Complete())
	if refresh.Status == "" && (listed || refreshes.Complete()) {
		p.Gaps = append(p.Gaps, answer.Gap{Kind: GapRefreshUnknown, Subject: answer.Text(p.item.ID), Reason: "The service reports no last refresh for it."})
	}
	return err
}

func (p *profiler) addGatewayNeed(ctx context.Context) error {
	flags, err := p.ModelFlags(ctx)
	p.Summary.NeedsGateway = flags.ByID[p.item.ID].NeedsGateway
	p.note(estate.ModelFlags, p.Summary.NeedsGateway != nil)
	return err
}

func (p *profiler) addLinks(ctx context.Context) (err error) {
	if p.Summary.PublicLinks, err = p.shares(ctx, estate.PublicLinks, AudiencePublic); err != nil {
		return err
	}
	p.Summary.OrganizationLinks, err = p.shares(ctx, estate.OrganizationLinks, AudienceOrganization)
	return err
}

func (p *profiler) shares(ctx context.Context, stream estate.Stream, audience string) (*[]Share, error) {
	links, err := p.sharedLinks(ctx, stream)
	p.note(stream, links.Complete())
	shares := convert(links.ByID[p.item.ID], func(l estate.SharedLink) Share { return share(audience, l) })
	if len(shares) == 0 && !links.Complete() {
		return nil, err
	}
	slices.SortFunc(shares, Share.compare)
	return &shares, err
}

func (p *profiler) addSubscriptions(ctx context.Context) error {
	held, err := p.Subscriptions(ctx, []string{p.item.ID})
	facts := held[p.item.ID]
	p.note(estate.Subscriptions, facts.Complete())
	if facts.Collected() {
		p.Summary.Subscriptions = new(slices.SortedFunc(slices.Values(convert(facts.Entries, mailing)), Mailing.compare))
	}
	return err
}

func (p *profiler) addCapacity(ctx context.Context, workspace *store.Item) error {
	if workspace.CapacityID == "" {
		return nil
	}
	capacities, err := p.Capacities(ctx)
	p.Summary.CapacityID, p.Summary.Capacity = answer.Text(workspace.CapacityID), answer.Text(capacities.ByID[workspace.CapacityID].Name)
	p.note(estate.Capacities, p.Summary.Capacity != "")
	return err
}

func (p *profiler) addStage(ctx context.Context, workspace *store.Item) error {
	pipelines, err := p.Pipelines(ctx)
	known := pipelines.Complete()
	for _, pipeline := range pipelines.Entries {
		known = known && pipeline.Stages != nil
		for _, stage := range pipeline.Stages {
			if stage.WorkspaceID == workspace.ID {
				p.Summary.Pipeline = &PipelineStage{pipeline.ID, answer.Text(pipeline.Name), stage.Order}
			}
		}
	}
	p.note(estate.Pipelines, known || p.Summary.Pipeline != nil)
	return err
}

// addEntities lists a dataflow's entities and attributes.
func (p *profiler) addEntities(ctx context.Context) error {
	definitions, err := p.DataflowDefinitions(ctx, []string{p.item.ID})
	if err != nil {
		return err
	}
	definition, collected := definitions[p.item.ID]
	p.note(estate.DataflowDefinition, collected)
	if collected && definition.Entities == nil {
		p.Gaps = append(p.Gaps, answer.Gap{Kind: GapSchemaUnknown, Subject: answer.Text(p.item.ID), Reason: "Its definition has no list of entities."})
	}
	for _, e := range definition.Entities {
		origin, err := p.origin(ctx, e.LinkedTo)
		if err != nil {
			return err
		}
		table := answer.Text(e.Name)
		p.Rows = append(p.Rows, PartRow{Kind: "entity", Table: table, Name: e.Name, Detail: origin, Description: answer.Text(e.Description)})
		for _, a := range e.Attributes {
			p.Rows = append(p.Rows, PartRow{Kind: "attribute", Table: table, Name: a.Name, Detail: answer.Text(a.DataType), Description: answer.Text(a.Description)})
		}
	}
	slices.SortFunc(p.Rows, compareParts)
	return nil
}

func (p *profiler) origin(ctx context.Context, link *estate.EntityLink) (answer.Text, error) {
	if link == nil {
		return "", nil
	}
	places, err := p.locator(ctx, []string{link.DataflowID})
	dataflow := cmp.Or(places.items[link.DataflowID], &store.Item{Item: estate.Item{ID: link.DataflowID, Kind: estate.Dataflow}})
	return answer.Text("linked to " + link.Entity + " of " + Describe(dataflow, places.workspaces)), err
}

func (f ProfileFacts) narrate(fact func(label string, parts ...string)) {
	if f.Pipeline != nil {
		fact("Pipeline", f.Pipeline.String())
	}
	if r := f.Refresh; r != nil {
		fact("Last refresh", string(r.Status), r.Started.Short(), string(r.ErrorCode))
		if r.Schedule != nil {
			fact("Schedule", r.Schedule.String())
		}
	}
	fact("Gateway", inWords(f.NeedsGateway, "needs an on-premises gateway", "needs no on-premises gateway"))
	fact("Public link", phrases(f.PublicLinks, Share.String)...)
	fact("Open to all", phrases(f.OrganizationLinks, Share.String)...)
	fact("Mailed as", phrases(f.Subscriptions, Mailing.String)...)
}

// phrases words a list, telling an empty one from an unknown one.
func phrases[T any](list *[]T, phrase func(T) string) []string {
	switch {
	case list == nil:
		return nil
	case len(*list) == 0:
		return []string{"none"}
	}
	return convert(*list, phrase)
}
