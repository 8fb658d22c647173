package simulator

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

// Fabric's calls about one semantic model. A member of its workspace may make both.
const (
	OpModel       Operation = "workspaces/{}/semanticModels/{}"
	OpUpdateModel Operation = "PATCH workspaces/{}/semanticModels/{}"
)

func (s *Server) modelRoute(operation Operation, method string, handle func(*call, *company.Model) reply) route {
	return route{operation, fabric, method, strings.Split("/v1/"+string(OpModel), "/"), func(c *call) reply {
		w := s.tenant.Workspace(c.params[0])
		if w != nil && !slices.Contains(s.memberships(), w) {
			return c.fail(http.StatusForbidden, "InsufficientPrivileges", "The caller has no role in the workspace.")
		}
		if m := s.tenant.Model(c.params[1]); w != nil && slices.Contains(w.Models, m) {
			return handle(c, m)
		}
		return c.fail(http.StatusNotFound, "ItemNotFound", "There is no such item.")
	}, nil}
}

func describeModel(c *call, m *company.Model) reply {
	return ok(struct {
		ID          string `json:"id"`
		Type        string `json:"type"`
		Name        string `json:"displayName"`
		Description string `json:"description"`
		WorkspaceID string `json:"workspaceId"`
	}{m.ID, "SemanticModel", m.Name, m.Description, c.params[0]})
}

func (s *Server) updateModel(c *call, m *company.Model) reply {
	var change struct{ Description *string }
	if err := json.Unmarshal(c.body, &change); err != nil {
		return c.invalid(err)
	}
	if text := change.Description; text != nil {
		if len(utf16.Encode([]rune(*text))) > 256 {
			return c.fail(http.StatusBadRequest, "InvalidInput", "The description is too long.")
		}
		s.freezeScans(c.now)
		s.tenant.EditItem(m.ID, c.now, func(item *company.Item) { item.Description = *text })
	}
	return describeModel(c, m)
}
