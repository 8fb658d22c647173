package powerbi

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// Collection is the part of a workspace's address under which an item is found.
type Collection string

// Paginated reports and dataflows are among AnyItems.
const (
	SemanticModels Collection = "semanticModels"
	Reports        Collection = "reports"
	AnyItems       Collection = "items"
)

// Definition fetches an item's files, by path, from the Fabric API. It changes nothing, yet needs the right to write the item.
func (c *Client) Definition(ctx context.Context, workspaceID string, in Collection, itemID string, longestPause time.Duration) (files map[string][]byte, err error) {
	call := microsoft.Call{
		API: microsoft.Fabric, Quota: definitionRequests,
		Path: fmt.Sprintf("/v1/workspaces/%s/%s/%s/getDefinition", url.PathEscape(workspaceID), in, url.PathEscape(itemID)),
		Check: func(body []byte) (err error) {
			files, err = decodeParts(body)
			return err
		},
	}
	if in == SemanticModels {
		call.Query = "format=TMSL" // one file, where TMDL is one for each table
	}
	if _, err := c.transport.Operate(ctx, call, longestPause); err != nil {
		return nil, err
	}
	return files, nil
}

func decodeParts(body []byte) (map[string][]byte, error) {
	reply, err := microsoft.Decode[struct {
		Definition struct {
			Parts []struct {
				Path    string `json:"path"`
				Payload string `json:"payload"`
				Type    string `json:"payloadType"`
			} `json:"parts"`
		} `json:"definition"`
	}](body)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, part := range reply.Definition.Parts {
		// The service's own examples leave out the padding.
		data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(part.Payload, "=\r\n"))
		if err != nil || part.Type != "" && !strings.EqualFold(part.Type, "InlineBase64") {
			return nil, fmt.Errorf("the part %q is not base64", part.Path)
		}
		files[strings.TrimLeft(strings.ReplaceAll(part.Path, `\`, "/"), "/")] = data
	}
	if len(files) == 0 {
		return nil, errors.New("it holds no definition")
	}
	return files, nil
}
