// Package powerbi makes the read-only calls of the Power BI and Fabric APIs.
//
// It returns replies as they came, and reads only what paging and control need.
package powerbi

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// Client calls one tenant. It holds no state of its own, and is safe for concurrent use.
type Client struct{ transport *microsoft.Client }

// New returns a Client that calls through transport.
func New(transport *microsoft.Client) *Client { return &Client{transport} }

// endpoint describes a GET. Each {} in path is filled by the next id.
func endpoint(quota microsoft.Quota, path string, ids ...string) microsoft.Call {
	for _, id := range ids {
		path = strings.Replace(path, "{}", url.PathEscape(id), 1)
	}
	return microsoft.Call{API: microsoft.PowerBI, Path: "/v1.0/myorg" + path, Quota: quota}
}

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*microsoft.Error](err)
	return ok && slices.Contains(statuses, failure.Status)
}
