package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const shortestKey = 16

// signedHook posts a digest as JSON, signed as the Standard Webhooks specification says.
type signedHook struct {
	*endpoint
	key []byte
}

func (s *setup) webhook() (channel, error) {
	e, err := s.endpoint(Webhook, s.Notify.Webhook.URLFile)
	if e == nil {
		return nil, err
	}
	secret, err := s.secret("webhook.key", s.Notify.Webhook.KeyFile)
	if err != nil {
		return nil, err
	}
	key := []byte(secret)
	if encoded, ok := strings.CutPrefix(secret, "whsec_"); ok {
		if key, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return nil, fmt.Errorf("the key in %s starts with whsec_, but the rest is not Base64", whereIs("webhook.key"))
		}
	}
	if len(key) < shortestKey {
		return nil, fmt.Errorf("the webhook needs a signing key of %d bytes or more, in %s", shortestKey, whereIs("webhook.key"))
	}
	return &signedHook{e, key}, nil
}

func (*signedHook) limits() Limits {
	return Limits{Rates: []Rate{{10, time.Second}}, AttachmentBytes: 1 << 19}
}

func (h *signedHook) send(ctx context.Context, m message) *Error {
	body, err := json.Marshal(Digest{m.id, m.To, m.Notices})
	if err != nil {
		return permanent("%v", err)
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	signature := hmac.New(sha256.New, h.key)
	fmt.Fprintf(signature, "%s.%s.%s", m.id, now, body)
	return h.post(ctx, body, http.Header{
		"Webhook-Id":        {m.id},
		"Webhook-Timestamp": {now},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(signature.Sum(nil))},
	})
}
