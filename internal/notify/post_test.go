package notify_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/headwater-bi/headwater/internal/notify"
)

const secretPath = "/services/T0123456/topsecretpart?sig=signature%2Fpart"

type received struct {
	path   string
	header http.Header
	body   string
}

// receiver answers with each of its statuses in turn, and then with 202. A refusal quotes the request.
type receiver struct {
	*httptest.Server
	mu       sync.Mutex
	statuses []int
	requests []received
}

func receive(t *testing.T, statuses ...int) *receiver {
	r := &receiver{statuses: statuses}
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	body, _ := io.ReadAll(request.Body)
	r.requests = append(r.requests, received{request.URL.Path, request.Header, string(body)})
	if len(r.requests) > len(r.statuses) {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	status := r.statuses[len(r.requests)-1]
	if w.Header().Set("Location", "/elsewhere"); status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "120")
	}
	w.WriteHeader(status)
	fmt.Fprintf(w, "no %s or %s", request.URL.RequestURI(), request.URL.Query().Get("sig"))
}

func (r *receiver) all() []received {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

func (r *receiver) sender(t *testing.T, channel string) *notify.Sender {
	return sender(t, defaults(t), variables{strings.ToUpper(channel) + "_URL": r.URL + secretPath, "WEBHOOK_KEY": "a key of sixteen bytes"})
}

// posted returns the body that a digest becomes, with JSON's own escapes for <, > and & undone.
func posted(t *testing.T, channel string, d notify.Digest) (body string, size int) {
	r := receive(t)
	send(t, r.sender(t, channel), channel, d)
	body = r.all()[0].body
	if !json.Valid([]byte(body)) {
		t.Fatalf("%s is not JSON", body)
	}
	return strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(body), len(body)
}

func TestRepliesSayWhatToDoAndHideTheAddress(t *testing.T) {
	for status, want := range map[int]string{200: "sent", 302: "wait 15m0s", 400: "give up", 403: "wait 15m0s", 410: "wait 15m0s", 429: "wait 2m0s", 503: "retry", 0: "retry"} {
		for _, channel := range []string{notify.Teams, notify.Slack, notify.Webhook} {
			r := receive(t, status)
			if status == 0 {
				r.Close()
			}
			err := r.sender(t, channel).Send(t.Context(), channel, single("a"))
			if said := fmt.Sprint(err); outcome(err) != want || strings.Contains(said, "topsecret") || strings.Contains(said, "signature") || len(r.all()) > 1 {
				t.Errorf("%d from %s: %s, since %v", status, channel, outcome(err), err)
			}
		}
	}
}

func TestTextStaysTextInChat(t *testing.T) {
	d := single("<!channel> R&D", "[click](https://a.example) {{DATE(2026-01-01T00:00:00Z)}}", "")
	d.Notices[0].Link = "https://headwater.example/a?b=1&c=|x>"
	for channel, c := range map[string]struct{ has, lacks []string }{
		notify.Slack: {
			[]string{`{"type":"plain_text","text":"&lt;!channel&gt; R&amp;D\n[click]`, `"<https://headwater.example/a?b=1&amp;c=%7Cx%3E|Open>"`, "For " + owner},
			[]string{"<!channel>"},
		},
		notify.Teams: {
			[]string{`{"type":"message","attachments":[{"contentType":"application/vnd.microsoft.card.adaptive","contentUrl":null,`, `{"type":"TextRun","text":"[click](`, "Action.OpenUrl"},
			[]string{`"TextBlock"`, "{{", `{"type":"TextRun"}`},
		},
	} {
		body, _ := posted(t, channel, d)
		in := func(text string) bool { return strings.Contains(body, text) }
		if slices.ContainsFunc(c.lacks, in) || slices.ContainsFunc(c.has, func(text string) bool { return !in(text) }) {
			t.Errorf("%s got %s", channel, body)
		}
	}
}

func TestChatShortensTextBeforeItLeavesNoticesOut(t *testing.T) {
	for channel, limit := range map[string]int{notify.Teams: 20_000, notify.Slack: 12_000} {
		for _, count := range []int{1, receive(t).sender(t, channel).Limits(channel).Notices, 80} {
			d := notify.Digest{ID: "1", To: owner}
			for i := range count {
				d.Notices = append(d.Notices, notify.Notice{Subject: fmt.Sprint("Subject ", i), Link: "https://headwater.example/1", Lines: slices.Repeat([]string{strings.Repeat("売上 <&>", 50)}, 20)})
			}
			body, size := posted(t, channel, d)
			shown := strings.Count(body, "|Open>") + strings.Count(body, "Action.OpenUrl")
			told := shown == count || count == 80 && strings.Contains(body, fmt.Sprintf("And %d more", count-shown))
			if size > limit || !told || !strings.Contains(body, "(shortened)") || channel == notify.Slack && strings.Count(body, `"section"`)+strings.Count(body, `"divider"`) > 50 {
				t.Errorf("%s showed %d of %d in %d bytes", channel, shown, count, size)
			}
		}
	}
}

func TestAWebhookIsSignedAndKeepsItsID(t *testing.T) {
	const key = "a key of sixteen bytes"
	r := receive(t)
	for _, written := range []string{key, "whsec_" + base64.StdEncoding.EncodeToString([]byte(key))} {
		send(t, sender(t, defaults(t), variables{"WEBHOOK_URL": r.URL, "WEBHOOK_KEY": written}), notify.Webhook, notify.Sample(owner))
	}
	for _, got := range r.all() {
		id, at := got.header.Get("Webhook-Id"), got.header.Get("Webhook-Timestamp")
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(id + "." + at + "." + got.body))
		var d notify.Digest
		seconds, _ := strconv.ParseInt(at, 10, 64)
		if err := json.Unmarshal([]byte(got.body), &d); err != nil || d.ID != id || len(d.Notices) != 2 || id != r.all()[0].header.Get("Webhook-Id") ||
			got.header.Get("Webhook-Signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) || time.Since(time.Unix(seconds, 0)).Abs() > time.Hour {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func (r *receiver) graphSender(t *testing.T) *notify.Sender {
	settings := defaults(t)
	settings.Network.APIURL, settings.Notify.Graph.Mailbox = r.URL, "robot@example.com"
	return sender(t, settings, nil, notify.WithTokens(&tokens{list: []string{"first-token", "second-token"}}))
}

func TestGraphRenewsItsTokenAndNamesAFileThatIsTooLarge(t *testing.T) {
	r, d := receive(t, http.StatusUnauthorized), notify.Sample(owner)
	d.Notices[0].Attachments = []notify.Attachment{{Name: "large.xlsx", Content: make([]byte, 3<<20)}}
	send(t, r.graphSender(t), notify.Graph, d)
	got := r.all()[1]
	if got.path != "/v1.0/users/robot@example.com/sendMail" || got.header.Get("Authorization") != "Bearer second-token" {
		t.Errorf("got %s with %v", got.path, got.header)
	}
	for _, want := range []string{`"toRecipients":[{"emailAddress":{"address":"owner@example.com"}}]`, `"contentType":"HTML"`, "large.xlsx could not be sent",
		`"attachments":[{"@odata.type":"#microsoft.graph.fileAttachment","name":"sample.csv","contentType":"text/csv","contentBytes":"aXRlbSxvd25lcg0K"}]`} {
		if !strings.Contains(got.body, want) {
			t.Errorf("%s is not in %.2000s", want, got.body)
		}
	}
}

func TestGraphNeverRepeatsWhatMayHaveBeenSent(t *testing.T) {
	for status, want := range map[int]string{400: "give up", 404: "wait 15m0s", 429: "wait 2m0s", 503: "retry"} {
		r := receive(t, status)
		if err := r.graphSender(t).Send(t.Context(), notify.Graph, single("a")); outcome(err) != want || len(r.all()) != 1 {
			t.Errorf("%d: %s after %d calls, since %v", status, outcome(err), len(r.all()), err)
		}
	}
}
