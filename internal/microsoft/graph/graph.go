// Package graph reads from Microsoft Graph, returning the replies as they came, and sends mail through it.
package graph

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// Client calls one tenant. It is safe for concurrent use.
type Client struct{ transport *microsoft.Client }

// New returns a Client that calls through transport.
func New(transport *microsoft.Client) *Client { return &Client{transport} }

// SensitivityLabels yields the pages of the tenant's labels; an error comes last.
//
// If v1.0 refuses it tries beta, which needs another permission:
// InformationProtectionPolicy.Read.All in place of SensitivityLabels.Read.All.
func (c *Client) SensitivityLabels(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		call := microsoft.Call{API: microsoft.Graph, Quota: microsoft.Quota{Name: "label listings"}}
		call.Path = "/v1.0/security/dataSecurityAndGovernance/sensitivityLabels"
		first, err := c.page(ctx, call)
		if refusal, ok := errors.AsType[*microsoft.Error](err); ok && (refusal.Status/100 == 4 || refusal.Status == http.StatusNotImplemented) {
			call.Path = "/beta/security/informationProtection/sensitivityLabels"
			if first, err = c.page(ctx, call); err != nil {
				err = fmt.Errorf("%w; before that, %s", err, refusal.Error())
			}
		}
		if err == nil {
			err = c.follow(ctx, call, first, func(body []byte) bool { return yield(body, nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// page is one reply of a list.
type page struct {
	body []byte
	next *url.URL // nil on the last
}

// follow hands over p and each page after it. Only the path and query of a link are used, on the configured host.
func (c *Client) follow(ctx context.Context, call microsoft.Call, p page, take func([]byte) bool) (err error) {
	var trail microsoft.Trail
	for take(p.body) && p.next != nil {
		if err := trail.Visit(p.next.String()); err != nil {
			return fmt.Errorf("%s: %w", call, err)
		}
		call.Path, call.Query = p.next.EscapedPath(), p.next.RawQuery
		if p, err = c.page(ctx, call); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) page(ctx context.Context, call microsoft.Call) (p page, err error) {
	call.Check = func(body []byte) (err error) {
		p, err = readPage(body)
		return err
	}
	_, err = c.transport.Do(ctx, call)
	return p, err
}

func readPage(body []byte) (page, error) {
	reply, err := microsoft.Decode[struct {
		Value    microsoft.List `json:"value"`
		NextLink string         `json:"@odata.nextLink"`
	}](body)
	switch {
	case err != nil:
		return page{}, err
	case !reply.Value.Present:
		return page{}, errors.New("it holds no list")
	case reply.NextLink == "":
		return page{body: body}, nil
	}
	next, err := url.Parse(reply.NextLink)
	return page{body, next}, err
}
