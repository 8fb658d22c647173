package simulator

import (
	"encoding/base64"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var errBadContinuation = errors.New("the continuation token is not valid: send it as it came, without encoding it again")

// The marks around a Power BI token all need escaping, so that one escaped
// twice, or not at all, is told from a good one.
const tokenStart, tokenEnd = "+RID:", "#RT=="

// continuation says where a list goes on. At the end its fields are absent or null.
type continuation struct {
	URI   jsontext.Value `json:"continuationUri,omitzero"`
	Token jsontext.Value `json:"continuationToken,omitzero"`
}

func (s *Server) finished() continuation {
	if s.options.OffSpec {
		return continuation{jsontext.Value("null"), jsontext.Value("null")}
	}
	return continuation{}
}

// continueAt makes a Power BI continuation, whose token is sent already escaped.
func continueAt[T any](c *call, position T) continuation {
	token := url.QueryEscape(tokenStart + base64.RawURLEncoding.EncodeToString(ok(position).body) + tokenEnd)
	return continuationOf(c, "'"+token+"'", token)
}

func continuationOf(c *call, inQuery, token string) continuation {
	address := "https://" + ForeignHost + c.url.Path + "?continuationToken=" + inQuery
	return continuation{ok(address).body, ok(token).body}
}

// resume reads the position in a Power BI continuation token.
func resume[T any](c *call) (position T, err error) {
	token, err := c.quoted("continuationToken")
	if err != nil {
		return position, err
	}
	token, starts := strings.CutPrefix(token, tokenStart)
	token, ends := strings.CutSuffix(token, tokenEnd)
	data, err := base64.RawURLEncoding.DecodeString(token)
	if !starts || !ends || err != nil || json.Unmarshal(data, &position) != nil {
		return position, errBadContinuation
	}
	return position, nil
}

// plainToken is the token of Fabric and Graph, which needs no quotes or escaping.
func plainToken(offset int) string { return "from" + strconv.Itoa(offset) }

func (c *call) plainOffset(name string) (int, error) {
	if !c.query.Has(name) {
		return 0, nil
	}
	digits, found := strings.CutPrefix(c.query.Get(name), "from")
	offset, err := strconv.Atoi(digits)
	if !found || err != nil {
		return 0, errBadContinuation
	}
	return offset, nil
}

// cut returns one page of a list, and where the next starts, or 0 at the end.
func cut[T any](all []T, offset, size int) (page []T, next int) {
	offset = max(0, min(offset, len(all)))
	if next = offset + size; next < len(all) {
		return all[offset:next], next
	}
	return all[offset:], 0
}
