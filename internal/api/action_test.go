package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/viewer"
)

func TestActionsTakeAJSONBody(t *testing.T) {
	c := serveModels(t, "Orders")
	doc := c.document()
	post := func(path, mediaType, body string) response {
		return c.send(http.MethodPost, prefix+"/api/v1/"+path, mediaType, body)
	}
	for _, body := range []string{"", "{}", "\ufeff{}\r\n"} {
		got := post("jobs/retry", "application/json; charset=utf-8", body)
		if err := doc.check("jobs/retry", "post/responses/200/content/application~1json", got.body); err != nil || got.status != http.StatusOK {
			t.Errorf("%q: got %+v, %v", body, got, err)
		}
	}
	const whole = `{"request": "R-12", "note": "Checked", "file": "aGVsbG8=", "file_name": "minutes.txt"}`
	const bodyPlace = "post/requestBody/content/application~1json"
	if err := doc.check("request/evidence", bodyPlace, whole); err != nil || doc.check("request/evidence", bodyPlace, `{"note": "Checked"}`) == nil {
		t.Errorf("the body's schema is wrong: %v", err)
	}
	for body, words := range map[string]string{
		whole: "R-12", `{"request": "R-1", "nope": 1}`: "takes no", `{"request": {}}`: "give text", `{"request": ["a", "b"]}`: "2 times",
		`{"request": null}`: "needs request", `{"request": "R-1", "file": "?"}`: "base64", `{"request": "R-1", "file": "", "file_name": "a"}`: "is empty",
		`[]`: "one JSON object", `{"note": "a", "note": "b"}`: "duplicate", strings.Repeat(" ", 17<<20): "larger than",
	} {
		if got := post("request/evidence", "application/json", body); got.status/100 != 4 || !strings.Contains(got.body, words) {
			t.Errorf("%.60s: got %d %s", body, got.status, got.body)
		}
	}
	if got := post("jobs/retry", "text/plain", "{}"); got.status != http.StatusUnsupportedMediaType {
		t.Errorf("a form's media type gives %d", got.status)
	}
	c.role = viewer.Steward
	if got := post("jobs/retry", "application/json", "{}"); got.status != http.StatusForbidden {
		t.Errorf("a steward gets %d", got.status)
	}
}
