package conformance

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

func (op *operation) checkRequest(r *http.Request, path map[string]string, body []byte) error {
	query, err := url.ParseQuery(r.URL.RawQuery)
	problems, takesBody := []error{err}, false
	for i, p := range op.Parameters {
		switch p.In {
		case "path":
			problems = append(problems, p.check([]string{path[p.Name]}))
		case "query":
			problems = append(problems, p.check(query[p.Name]))
			delete(query, p.Name)
		case "body":
			takesBody = true
			if p.Required || len(body) > 0 {
				problems = append(problems, op.checkBody(i, r.Header.Get("Content-Type"), body))
			}
		}
	}
	for name := range query {
		problems = append(problems, fmt.Errorf("there is no parameter %q", name))
	}
	if !takesBody && len(body) > 0 {
		problems = append(problems, errors.New("the call takes no body"))
	}
	return errors.Join(problems...)
}

func (op *operation) checkBody(parameter int, contentType string, body []byte) error {
	if !strings.HasPrefix(contentType, "application/json") {
		return fmt.Errorf("the body must be sent as application/json, not %q", contentType)
	}
	return op.specs.validate(fmt.Sprintf("%s/parameters/%d/schema", op.location, parameter), body)
}

func (p parameter) check(values []string) error {
	switch {
	case len(values) == 0 && p.Required:
		return fmt.Errorf("%s is required", p.Name)
	case len(values) > 1:
		return fmt.Errorf("%s is given %d times", p.Name, len(values))
	case len(values) == 1 && !p.accepts(values[0]):
		return fmt.Errorf("%s cannot be %q", p.Name, values[0])
	}
	return nil
}

func (p parameter) accepts(value string) bool {
	switch {
	case p.Type == "boolean":
		return strings.EqualFold(value, "true") || strings.EqualFold(value, "false")
	case p.Type == "integer":
		n, err := strconv.ParseInt(value, 10, 32)
		return err == nil && (p.Minimum == nil || float64(n) >= *p.Minimum) && (p.Maximum == nil || float64(n) <= *p.Maximum)
	case p.Format == "date-time":
		_, err := time.Parse(time.RFC3339Nano, value)
		return err == nil
	case p.Format == "uuid":
		return isUUID(value)
	}
	return true
}

func isUUID(value string) bool {
	const shape = "00000000-0000-0000-0000-000000000000"
	return shape == strings.Map(func(r rune) rune {
		if strings.ContainsRune("0123456789abcdefABCDEF", r) {
			return '0'
		}
		return r
	}, value)
}

func (op *operation) checkReply(status int, body []byte) error {
	declared, known := op.Responses[strconv.Itoa(status)]
	switch {
	case !known:
		return fmt.Errorf("the call does not answer %d", status)
	case declared.Schema == nil || declared.Schema.Type == "file":
		return nil
	}
	return op.specs.validate(fmt.Sprintf("%s/responses/%d/schema", op.location, status), body)
}
