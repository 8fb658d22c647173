package powerbi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"strings"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// Pages yields each page of a list as the service sent it. An error comes last,
// and means that the pages before it are not the whole list.
type Pages = iter.Seq2[[]byte, error]

var errNoList = errors.New("it holds no list")

// page is one reply of a list.
type page struct {
	body  []byte
	list  microsoft.List
	token string
	total int // 0 if not given
	more  bool
}

func isArray(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) }

func readPage(body []byte) (page, error) {
	if isArray(body) {
		list, err := microsoft.Decode[microsoft.List](body)
		return page{body: body, list: list}, err
	}
	reply, err := microsoft.Decode[struct {
		Value         microsoft.List `json:"value"`
		Settings      microsoft.List `json:"tenantSettings"`
		Artifacts     microsoft.List `json:"artifactAccessEntities"`
		Subscriptions microsoft.List `json:"subscriptionEntities"`
		Token         string         `json:"continuationToken"`
		Total         int            `json:"@odata.count"`
		NextLink      string         `json:"@odata.nextLink"`
	}](body)
	list := cmp.Or(reply.Value, reply.Settings, reply.Artifacts, reply.Subscriptions)
	if err == nil && !list.Present && reply.Token == "" {
		err = errNoList
	}
	return page{body, list, reply.Token, reply.Total, reply.NextLink != ""}, err
}

// pageReader parses a reply, and fails if it is not the page expected.
type pageReader func(body []byte) (page, error)

func (c *Client) page(ctx context.Context, call microsoft.Call, read pageReader) (p page, err error) {
	call.Check = func(body []byte) (err error) {
		p, err = read(body)
		return err
	}
	_, err = c.transport.Do(ctx, call)
	return p, err
}

// follow yields the reply to call, or the page at token if there is one, and
// each page that continues it. The continuationUri of a reply is never used: it may name another host.
func (c *Client) follow(ctx context.Context, call microsoft.Call, token string, read pageReader) iter.Seq2[page, error] {
	return func(yield func(page, error) bool) {
		var trail microsoft.Trail
		for call, token := call, token; ; {
			if token != "" {
				call.Query = continuation(call.API, token)
			}
			p, err := c.page(ctx, call, read)
			if !yield(p, err) || err != nil || p.token == "" {
				return
			}
			if err := trail.Visit(p.token); err != nil {
				yield(page{}, fmt.Errorf("%s: %w", call, err))
				return
			}
			token = p.token
		}
	}
}

// continuation gives the whole query for a token: quoted for Power BI, plain
// for Fabric. A token arrives percent-encoded, so only what is not yet is escaped.
func continuation(api microsoft.API, token string) string {
	var escaped strings.Builder
	for token != "" {
		if _, err := url.PathUnescape(token[:min(3, len(token))]); token[0] == '%' && err == nil {
			escaped.WriteString(token[:3])
			token = token[3:]
			continue
		}
		escaped.WriteString(strings.ReplaceAll(url.QueryEscape(token[:1]), "+", "%20"))
		token = token[1:]
	}
	if api == microsoft.Fabric {
		return "continuationToken=" + escaped.String()
	}
	return "continuationToken='" + escaped.String() + "'"
}

// byToken pages a list by continuation token. It also serves lists that come whole, which have none.
func (c *Client) byToken(ctx context.Context, call microsoft.Call) Pages {
	return func(yield func([]byte, error) bool) {
		for p, err := range c.follow(ctx, call, "", readPage) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(p.body, nil) {
				return
			}
		}
	}
}

// bySkip pages a list with $top and $skip.
func (c *Client) bySkip(ctx context.Context, call microsoft.Call, top int, expand string) Pages {
	return func(yield func([]byte, error) bool) {
		var last microsoft.List
		for call, skip := call, 0; ; {
			call.Query = skipQuery(top, skip, expand)
			p, err := c.page(ctx, call, readPage)
			if err == nil && p.list == last {
				err = fmt.Errorf("%s: %w", call, microsoft.ErrEndlessPaging)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			skip, last = skip+p.list.Len, p.list
			if !yield(p.body, nil) || !p.continues(skip) {
				return
			}
		}
	}
}

func skipQuery(top, skip int, expand string) string {
	query := fmt.Sprintf("$top=%d", top)
	if skip > 0 { // the list of apps does not allow 0
		query += fmt.Sprintf("&$skip=%d", skip)
	}
	if expand != "" {
		query += "&$expand=" + expand
	}
	return query
}

// continues reports whether to ask for more after so many entries. Any round
// number counts as a full page, since the service may cap pages below $top without saying so.
func (p page) continues(read int) bool {
	return p.list.Len > 0 && (p.list.Len%100 == 0 || p.more || read < p.total)
}
