package sources

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// loader reads snapshots, and remembers what they have in common.
type loader struct {
	names  *Names
	places map[estate.Connection]Place
	// schemas is by hash and mashups by text. A schema with no tables has a nil entry.
	schemas, mashups map[string]*queries
}

func newLoader(names *Names) *loader {
	return &loader{names, map[estate.Connection]Place{}, map[string]*queries{}, map[string]*queries{}}
}

// builder joins up one snapshot.
type builder struct {
	*loader
	*tenant
	// connections are the scan's data sources, by id.
	connections map[string]*connection
	// addressed holds the live items by the keys of their addresses.
	addressed map[string][]*node
}

// connection is a scan's data source, with the items in the tenant that it points at.
type connection struct {
	*source
	targets []*node
	// lost marks one that points into the tenant, at something that no scan lists.
	lost bool
}

func (l *loader) load(ctx context.Context, s catalog.Scope) (*tenant, error) {
	items, err := s.View.Items(ctx, "")
	if err != nil {
		return nil, err
	}
	slices.SortFunc(items, func(a, b *store.Item) int { return cmp.Compare(a.ID, b.ID) })
	b := &builder{
		loader: l, connections: map[string]*connection{}, addressed: map[string][]*node{},
		tenant: &tenant{
			Scope: s, byID: make(map[string]*node, len(items)), workspaces: catalog.Workspaces{},
			named: map[string][]*node{}, sources: map[string]*source{}, platforms: map[string]string{},
		},
	}
	scanned := b.sort(items)
	b.indexAddresses()
	b.connect(scanned)
	if err := b.attachQueries(ctx); err != nil {
		return nil, err
	}
	for _, n := range b.nodes {
		b.followLinks(n)
	}
	for _, n := range b.nodes {
		if n.Live() {
			b.followQueries(n)
			b.finish(n)
		}
	}
	return b.tenant, nil
}

// sort files the workspaces and nodes, and returns the data sources.
func (b *builder) sort(items []*store.Item) (scanned []*store.Item) {
	for _, item := range items {
		switch held := b.byID[item.ID]; {
		case item.Kind == estate.Workspace:
			b.workspaces[item.ID] = item
		case item.Kind == estate.Source:
			scanned = append(scanned, item)
		case held == nil:
			n := &node{Item: item}
			b.byID[item.ID], b.nodes = n, append(b.nodes, n)
		case item.Outranks(held.Item):
			held.Item = item
		}
	}
	return scanned
}

func (b *builder) indexAddresses() {
	for _, n := range b.nodes {
		if !n.Live() || n.Kind == estate.Report || n.Kind == estate.Dashboard {
			continue
		}
		name := estate.Fold(n.Name)
		b.named[name] = append(b.named[name], n)
		for _, address := range n.Addresses(b.workspaces.Name(n.WorkspaceID)) {
			key := address.Key()
			b.addressed[key] = append(b.addressed[key], n)
		}
	}
}

func (b *builder) targets(link estate.Link) []*node {
	if link.Target == "" {
		return b.addressed[link.Key()]
	}
	if n := b.byID[link.Target]; n != nil {
		return []*node{n}
	}
	return nil
}

func (b *builder) placeOf(item *store.Item) Place {
	if item.Connection == nil {
		return Place{}
	}
	p, known := b.places[*item.Connection]
	if !known {
		p = b.names.OfConnection(item.Connection)
		b.places[*item.Connection] = p
	}
	return p
}

func (b *builder) connect(scanned []*store.Item) {
	for _, p := range b.names.dsns {
		b.notePlatform(p)
	}
	for _, item := range scanned {
		b.notePlatform(b.placeOf(item))
	}
	for _, item := range scanned {
		c := &connection{source: b.source(b.identify(b.placeOf(item)))}
		for _, link := range item.Links {
			c.targets = append(c.targets, b.targets(link)...)
		}
		if n := b.byID[estate.NormalID(c.Database)]; n != nil {
			// A database that goes by an item's id is that item, whatever its host is called.
			c.targets = append(c.targets, n)
		}
		c.lost = len(item.Links) > 0 && len(c.targets) == 0
		c.inward = c.inward || len(c.targets) > 0 || c.Connector == "dataflow"
		if item.Live() {
			c.scanIDs = append(c.scanIDs, item.ID)
		}
		b.connections[item.ID] = c
	}
}

func (b *builder) notePlatform(p Place) {
	if p.Server == "" || generic(p.Connector) || byLocation(p.Connector) {
		return
	}
	if held, ok := b.platforms[p.Server]; ok && held != p.Connector {
		p.Connector = ""
	}
	b.platforms[p.Server] = p.Connector
}

// identify gives a driver that names no platform the one that its server is known to run.
func (t *tenant) identify(p Place) Place {
	if generic(p.Connector) {
		p.Connector = cmp.Or(t.platforms[p.Server], p.Connector, "unknown")
	}
	return p
}

func (b *builder) followLinks(n *node) {
	if n.LinksUnread {
		n.doubt = "has a dependency that could not be read"
	}
	for _, link := range n.Links {
		if c := b.connections[link.Target]; c != nil {
			b.followConnection(n, c)
			continue
		}
		targets := b.targets(link)
		if len(targets) == 0 && link.Kind != estate.Copies {
			n.doubt = "depends on " + catalog.LooseEnd{Link: link, TargetKind: link.Kind.TargetKind()}.Fate()
		}
		for _, target := range targets {
			n.dependOn(target)
			if link.Kind == estate.Pushes {
				target.dependOn(n)
			}
		}
	}
}

func (b *builder) followConnection(n *node, c *connection) {
	for _, target := range c.targets {
		n.dependOn(target)
	}
	if c.lost {
		n.doubt = "connects to " + c.label() + ", which is in no scan"
	}
	if n.Live() {
		n.read(c.source, false)
	}
}

// finish deals with an item whose links and queries lead nowhere outside the tenant.
func (b *builder) finish(n *node) {
	if fabricConnector(n.Kind) != "" {
		s := b.source(b.fabricPlace(n))
		s.fabric = true
		n.read(s, false)
		return
	}
	named := slices.ContainsFunc(n.reads, func(r read) bool { return !r.inward })
	switch {
	case n.doubt != "":
	case runsCode(n.Kind) && !named:
		n.doubt = "can connect to anything, and the scan does not say to what"
	case !named && len(n.up) == 0 && needsData(n.Kind):
		n.doubt = "names no source, so what it reads is unknown"
	case n.Unlinked() && n.queries != nil && n.queries.unresolved:
		n.doubt = "has no source in the scan, and not all of its queries could be traced"
	}
}

// fabricPlace names an item as a source. An SQL endpoint goes by its lakehouse, whose name it shares.
func (t *tenant) fabricPlace(n *node) Place {
	connector := cmp.Or(fabricConnector(n.Kind), string(n.Kind))
	if n.Kind == estate.SQLEndpoint {
		connector = string(estate.Lakehouse)
	}
	return Place{Connector: connector, Server: cmp.Or(t.workspaces.Name(n.WorkspaceID), n.WorkspaceID), Database: n.Label()}
}

// fabricConnector gives the connector of the kinds that hold data of their own.
func fabricConnector(kind estate.Kind) string {
	switch kind {
	case estate.Lakehouse, estate.Warehouse:
		return string(kind)
	case "sqldatabase":
		return "fabricsql"
	case "kqldatabase":
		return "kusto"
	}
	return ""
}

func needsData(kind estate.Kind) bool {
	return kind == estate.Model || kind == estate.Report || kind == estate.Dataflow || kind == estate.Datamart
}

func runsCode(kind estate.Kind) bool {
	return slices.Contains([]estate.Kind{"notebook", "datapipeline", "sparkjobdefinition", "copyjob"}, kind) || strings.HasPrefix(string(kind), "mirrored")
}
