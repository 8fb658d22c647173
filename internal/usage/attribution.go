package usage

import (
	"cmp"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// node is something that use is counted for: an item with its app copies, or an installation of a template app.
type node struct {
	id, workspace string
	kind          estate.Kind
	// scanned is false for what only the log names.
	scanned bool
	// shown is the item that stands for the node in a list, if one does.
	shown *store.Brief
	// own lists the subjects that are the node itself, and behind those that are built on it or lie in it.
	own, behind []int32
}

// attribution decides which node each subject of the log counts for.
type attribution struct {
	// nodes is by id. A copy's id leads to its original's node.
	nodes map[string]*node
	// installations is by id and workspace.
	installations map[[2]string]*node
	// unscanned lists the nodes that only the log names, in the order met.
	unscanned []*node
	spare     []node
}

func newAttribution(size int) *attribution {
	return &attribution{nodes: make(map[string]*node, size), installations: map[[2]string]*node{}}
}

func (a *attribution) newNode(n node) *node {
	if len(a.spare) == 0 {
		a.spare = make([]node, 256)
	}
	made := &a.spare[0]
	*made, a.spare = n, a.spare[1:]
	return made
}

// nodeOf gives an empty node for an id that nothing names.
func (a *attribution) nodeOf(id string) node {
	if n := a.nodes[id]; n != nil {
		return *n
	}
	return node{id: id}
}

func (a *attribution) concerns(id string) bool { return a.nodes[id] != nil }

// place enters a scanned item.
func (a *attribution) place(item store.Brief) *node {
	original := cmp.Or(item.CopyOf, item.ID)
	n := a.nodes[original]
	switch {
	case n == nil:
		n = a.newNode(node{id: original, workspace: item.WorkspaceID, kind: item.Kind, scanned: true})
		a.nodes[original] = n
	case item.CopyOf == "" && !item.Hidden:
		n.workspace = item.WorkspaceID
	}
	if item.CopyOf != "" {
		a.nodes[item.ID] = n
	}
	return n
}

// placeCopies enters the copies of what has been placed.
func (a *attribution) placeCopies(copies []store.Brief) {
	for _, item := range copies {
		if a.concerns(item.CopyOf) {
			a.place(item)
		}
	}
}

// assign gives each subject to its node, and if upstream is set, to the models and workspace that it names.
func (a *attribution) assign(subjects store.EventSubjects, numbers []int, upstream bool) {
	// Direct use goes first, since it shows where an item that no scan lists really is.
	var throughApps []int
	for _, n := range numbers {
		if s := subjects.At(n); s.ViaApp {
			throughApps = append(throughApps, n)
		} else {
			a.give(&s, int32(n), upstream)
		}
	}
	for _, n := range throughApps {
		a.give(new(subjects.At(n)), int32(n), upstream)
	}
}

func (a *attribution) give(s *estate.Subject, number int32, upstream bool) {
	if s.ItemID != "" {
		owner := a.owner(s)
		owner.own = append(owner.own, number)
	}
	if !upstream {
		return
	}
	for id := range strings.SplitSeq(s.ModelIDs, "\n") {
		if id != "" {
			model := a.named(id, estate.Model, "")
			model.behind = append(model.behind, number)
		}
	}
	if s.WorkspaceID != "" {
		workspace := a.named(s.WorkspaceID, estate.Workspace, s.WorkspaceID)
		workspace.behind = append(workspace.behind, number)
	}
}

// owner keeps apart the installations of a template app, whose views all carry the
// publisher's report id, each from a workspace of its own.
func (a *attribution) owner(s *estate.Subject) *node {
	if !s.ViaApp {
		return a.named(s.ItemID, s.Kind, s.WorkspaceID)
	}
	here := func(n *node) bool { return s.WorkspaceID == "" || n.workspace == "" || n.workspace == s.WorkspaceID }
	for _, id := range []string{s.ItemID, s.CopyID, s.ObjectID} {
		if n := a.nodes[id]; n != nil && n.scanned && n.kind == cmp.Or(s.Kind, n.kind) && (here(n) || id == s.CopyID && id != s.ItemID) {
			return n
		}
	}
	if n := a.named(s.ItemID, s.Kind, s.WorkspaceID); here(n) || n.kind != estate.Report && n.kind != estate.Dashboard {
		return n
	}
	key := [2]string{s.ItemID, s.WorkspaceID}
	if a.installations[key] == nil {
		a.installations[key] = a.addUnscanned(s.ItemID, s.Kind, s.WorkspaceID)
	}
	return a.installations[key]
}

// named returns an id's node, making one if no scan lists it.
func (a *attribution) named(id string, kind estate.Kind, workspace string) *node {
	n := a.nodes[id]
	if n == nil {
		n = a.addUnscanned(id, kind, workspace)
		a.nodes[id] = n
	}
	n.kind, n.workspace = cmp.Or(n.kind, kind), cmp.Or(n.workspace, workspace)
	return n
}

func (a *attribution) addUnscanned(id string, kind estate.Kind, workspace string) *node {
	n := a.newNode(node{id: id, kind: kind, workspace: workspace})
	a.unscanned = append(a.unscanned, n)
	return n
}
