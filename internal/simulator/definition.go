package simulator

import (
	"encoding/base64"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

type partJSON struct {
	Path    string `json:"path"`
	Payload string `json:"payload"`
	Type    string `json:"payloadType"`
}

type partsJSON struct {
	Definition struct {
		Parts []partJSON `json:"parts"`
	} `json:"definition"`
}

// modelDefinition serves TMSL only. The service's default is TMDL.
func (s *Server) modelDefinition(c *call, w *company.Workspace) reply {
	if c.query.Get("format") != "TMSL" {
		return c.fail(http.StatusBadRequest, "InvalidDefinitionFormat", "The simulator gives a model only as TMSL.")
	}
	return withItem(c, w.Models, func(m *company.Model) reply { return s.define(c, &m.Item, m.Definition()) })
}

func (s *Server) reportDefinition(c *call, w *company.Workspace) reply {
	return withItem(c, w.Reports, func(r *company.Report) reply {
		if r.Paginated {
			return c.notFound()
		}
		return s.define(c, &r.Item, s.tenant.ReportDefinition(r))
	})
}

func (s *Server) itemDefinition(c *call, w *company.Workspace) reply {
	if r := s.tenant.Report(c.params[1]); r != nil && r.WorkspaceID == w.ID {
		return s.define(c, &r.Item, s.tenant.ReportDefinition(r))
	}
	return withItem(c, w.Dataflows, func(d *company.Dataflow) reply { return s.define(c, &d.Item, d.Definition()) })
}

func (s *Server) define(c *call, item *company.Item, files company.Files) reply {
	if s.tenant.Encrypts(item) {
		return c.fail(http.StatusForbidden, "ItemHasProtectedLabel", "The item has a protected label.")
	}
	var out partsJSON
	for _, path := range slices.Sorted(maps.Keys(files)) {
		out.Definition.Parts = append(out.Definition.Parts, partJSON{path, base64.StdEncoding.EncodeToString(files[path]), "InlineBase64"})
	}
	switch {
	case s.options.DefinitionDuration > 0:
		id := company.ID("operation", strconv.Itoa(len(s.pending)))
		s.pending[id] = pending{id, c.now, c.now.Add(s.options.DefinitionDuration), out}
		return s.pending[id].describe(reply{status: http.StatusAccepted})
	case files == nil:
		return c.fail(http.StatusBadRequest, unsupportedCode, unsupportedMessage)
	}
	return ok(out)
}

const unsupportedCode, unsupportedMessage = "OperationNotSupportedForItem", "This item has no definition."

// pending is a long-running operation. One with no parts fails.
type pending struct {
	id          string
	began, ends time.Time
	result      partsJSON
}

// describe names another host in Location, as a reply from a tenant's own region does.
func (p pending) describe(r reply) reply {
	return r.with("Location", "https://"+ForeignHost+"/v1/operations/"+p.id).with("x-ms-operation-id", p.id).
		with("Retry-After", strconv.Itoa(int(math.Ceil(p.ends.Sub(p.began).Seconds()/2))))
}

func (s *Server) inOperation(handle func(*call, pending) reply) func(*call) reply {
	return func(c *call) reply {
		p, found := s.pending[c.params[0]]
		if !found {
			return c.fail(http.StatusNotFound, "OperationNotFound", "There is no such operation.")
		}
		return handle(c, p)
	}
}

func operationState(c *call, p pending) reply {
	type failure struct {
		Code    string `json:"errorCode"`
		Message string `json:"message"`
	}
	state := struct {
		Status  string   `json:"status"`
		Created string   `json:"createdTimeUtc"`
		Updated string   `json:"lastUpdatedTimeUtc"`
		Error   *failure `json:"error,omitzero"`
	}{Status: "Succeeded", Created: company.Zoned(p.began), Updated: company.Zoned(c.now)}
	if c.now.Before(p.ends) {
		state.Status = "Running"
		return p.describe(ok(state))
	}
	if len(p.result.Definition.Parts) == 0 {
		state.Status, state.Error = "Failed", &failure{unsupportedCode, unsupportedMessage}
	}
	return ok(state)
}

func operationResult(c *call, p pending) reply {
	if c.now.Before(p.ends) || len(p.result.Definition.Parts) == 0 {
		return c.fail(http.StatusBadRequest, "OperationHasNoResult", "The operation has not succeeded.")
	}
	return ok(p.result)
}
