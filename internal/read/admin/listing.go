// Package admin reads the admin replies other than scans and activity. A Listing
// merges their entries into evidence, which is what the store keeps. The functions
// named after the streams read that evidence, or one page as the service sent it.
package admin

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// Entry is one element of a list, as it was sent.
type Entry struct{ key, raw string }

func newEntry(stream estate.Stream, node jsondoc.Node) Entry {
	return Entry{keyOf(stream, node), node.Raw()}
}

// keyOf says which entries are the same thing. One with no identity equals only its own content.
func keyOf(stream estate.Stream, node jsondoc.Node) string {
	var key string
	switch stream {
	case estate.DataflowDefinition:
		return "definition"
	case estate.TenantSettings:
		key = node.First("settingName")
	case estate.AppUsers:
		key = principal(node).ID
	case estate.PublicLinks, estate.OrganizationLinks:
		if id := node.First("artifactId"); id != "" {
			key = strings.Join([]string{id, node.First("accessRight"), principal(node.Get("sharer")).ID}, "\x00")
		}
	default:
		key = node.First("id")
	}
	if key == "" {
		return node.Digest()
	}
	return estate.NormalID(key)
}

// Listing gathers the entries of one fact. A later entry replaces an earlier one with its key.
type Listing struct {
	stream  estate.Stream
	entries []string
	at      map[string]int
}

// NewListing returns an empty listing.
func NewListing(stream estate.Stream) *Listing { return &Listing{stream: stream, at: map[string]int{}} }

// Len counts the entries.
func (l *Listing) Len() int { return len(l.entries) }

// Add merges entries in.
func (l *Listing) Add(entries ...Entry) {
	for _, e := range entries {
		if at, held := l.at[e.key]; held {
			l.entries[at] = e.raw
			continue
		}
		l.at[e.key] = len(l.entries)
		l.entries = append(l.entries, e.raw)
	}
}

// AddPage merges in a page, or the evidence of an earlier listing.
func (l *Listing) AddPage(page []byte) error {
	return eachEntry(l.stream, page, func(node jsondoc.Node) { l.Add(newEntry(l.stream, node)) })
}

// Evidence returns the entries as one JSON array, and a hash that ignores their order.
func (l *Listing) Evidence() (data []byte, hash string, err error) {
	data = []byte("[" + strings.Join(l.entries, ",") + "]")
	doc, err := jsondoc.Parse(data)
	if err != nil {
		return nil, "", err
	}
	defer doc.Release()
	return data, doc.Root().Digest(), nil
}

func eachEntry(stream estate.Stream, page []byte, visit func(jsondoc.Node)) error {
	decoded, err := io.ReadAll(text.Decode(bytes.NewReader(page)))
	if err != nil {
		return err
	}
	valid, err := jsondoc.Check(text.Repair(decoded))
	if err != nil {
		return err
	}
	doc, err := jsondoc.Parse(valid)
	if err != nil {
		return err
	}
	defer doc.Release()
	entries, err := pageEntries(stream, doc.Root())
	for _, node := range entries {
		visit(node)
	}
	return err
}

func pageEntries(stream estate.Stream, root jsondoc.Node) ([]jsondoc.Node, error) {
	switch {
	case root.IsArray():
		return root.Elements(), nil
	case stream == estate.DataflowDefinition && root.IsObject():
		return []jsondoc.Node{root}, nil
	}
	entries, found := listed(root)
	if !found && continuation(root) == "" {
		return nil, errors.New("it holds no list")
	}
	return entries, nil
}

// listed returns the entries under every list key: tenant settings come under two at once.
func listed(reply jsondoc.Node) (entries []jsondoc.Node, found bool) {
	for _, key := range []string{"tenantSettings", "artifactAccessEntities", "subscriptionEntities", "value"} {
		if list := reply.Get(key); list.IsArray() || list.IsObject() {
			entries, found = append(entries, reply.List(key)...), true
		}
	}
	return entries, found
}

// continuation gives the address or token of the next page, or "" on the last.
func continuation(reply jsondoc.Node) string {
	return reply.First("continuationUri", "continuationToken", "@odata.nextLink")
}

// parse reads each entry once, passing over what is not an object.
func parse[T any](stream estate.Stream, page []byte, read func(jsondoc.Node) T) ([]T, error) {
	var values []T
	seen := map[string]bool{}
	err := eachEntry(stream, page, func(node jsondoc.Node) {
		if key := keyOf(stream, node); node.IsObject() && !seen[key] {
			seen[key] = true
			values = append(values, read(node))
		}
	})
	return values, err
}
