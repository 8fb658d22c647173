package admin

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
	"github.com/headwater-bi/headwater/internal/read/text"
)

// Recognise reports whether the start of a file, in UTF-8 and cut anywhere, is that of an admin reply.
func Recognise(head []byte) bool {
	saved, err := Read(bytes.NewReader(mend(head)))
	return err == nil && saved.Recognised()
}

// mend cuts the first document back to its last whole value, and closes what is open there.
func mend(head []byte) []byte {
	head = bytes.TrimLeft(head, " \t\r\n"+text.BOM)
	if bytes.HasPrefix(head, []byte(`"`)) {
		// PowerShell can save a reply as one string. What precedes a fault in it is still returned.
		head, _ = jsontext.AppendUnquote(nil, text.Repair(head))
	}
	dec := jsontext.NewDecoder(bytes.NewReader(head), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var closers []byte
	var end int64
	for {
		token, err := dec.ReadToken()
		if err != nil {
			break
		}
		if kind, length := dec.StackIndex(dec.StackDepth()); kind == '{' && length%2 == 1 {
			continue // a key, which is no use without its value
		}
		switch token.Kind() {
		case '{':
			closers = append(closers, '}')
		case '[':
			closers = append(closers, ']')
		case '}', ']':
			closers = closers[:len(closers)-1]
		}
		if end = dec.InputOffset(); len(closers) == 0 {
			break
		}
	}
	slices.Reverse(closers)
	return slices.Concat(head[:end], closers)
}

// streamOf tells a stream by the keys of one entry. It gives "" for any other object.
func streamOf(entry jsondoc.Node) estate.Stream {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return !entry.Get(name).Absent() })
	}
	switch {
	case has("operation", "activity", "creationTime", "workspaces", "delegatedFrom"):
		return "" // an event, a scan, or a capacity's override of a tenant setting
	case isDataflow(entry):
		return estate.DataflowDefinition
	case has("settingName"):
		return estate.TenantSettings
	case has("appUserAccessRight"):
		return estate.AppUsers
	case has("artifactId") && has("shareType"):
		return linkStream(entry.First("shareType"))
	case !has("id"), has("reports", "datasets", "dashboards", "dataflows"):
		return ""
	case has("artifactId") && has("frequency", "isEnabled"):
		return estate.Subscriptions
	case has("lastRefresh", "refreshCount"), strings.EqualFold(entry.First("kind"), "Dataset"):
		return estate.Refreshes
	case has("isOnPremGatewayRequired", "isRefreshable"):
		return estate.ModelFlags
	case has("publishedBy", "lastUpdate") && has("name"):
		return estate.Apps
	case has("sku") && has("displayName"):
		return estate.Capacities
	case has("stages"):
		return estate.Pipelines
	case has("sublabels", "sensitivity", "applicableTo", "contentFormats"), has("priority") && has("name") && has("displayName"):
		return estate.Labels
	}
	return ""
}

func isDataflow(doc jsondoc.Node) bool {
	return doc.Get("pbi:mashup").IsObject() || slices.ContainsFunc(doc.List("entities"), func(e jsondoc.Node) bool {
		return strings.EqualFold(e.First("$type"), "LocalEntity") || isLinked(e)
	})
}

func linkStream(shareType string) estate.Stream {
	switch strings.ToLower(strings.TrimSpace(shareType)) {
	case "publishtoweb":
		return estate.PublicLinks
	case "link":
		return estate.OrganizationLinks
	}
	return ""
}

// streamOfReply tells a stream by what surrounds the list, where the entries do not.
func streamOfReply(reply jsondoc.Node, empty bool) estate.Stream {
	next := strings.ToLower(continuation(reply))
	_, kind, _ := strings.Cut(strings.ToLower(reply.First("@odata.context")), "#")
	kind, _, _ = strings.Cut(kind, "(")
	switch {
	case kind == "apps", kind == "capacities", kind == "pipelines":
		return estate.Stream(kind)
	case kind == "refreshables":
		return estate.Refreshes
	case strings.HasSuffix(kind, "sensitivitylabels"):
		return estate.Labels
	case !empty:
		return ""
	case kind == "subscriptions":
		return estate.Subscriptions
	case kind == "users":
		return estate.AppUsers
	case strings.Contains(next, "/publishedtoweb"):
		return estate.PublicLinks
	case strings.Contains(next, "/linkssharedtowholeorganization"):
		return estate.OrganizationLinks
	}
	return ""
}
