package signin

import (
	"cmp"
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// Claims is what a token says of itself. Nothing is verified, so it is for diagnosis only.
type Claims struct {
	TenantID, AppID, ObjectID string
	// User is empty for a service principal.
	User     string
	Audience string
	// Roles are application permissions, and Scopes delegated ones.
	Roles, Scopes []string
	// Expires is zero if the token does not say.
	Expires time.Time
}

// ErrOpaque is a token that is not a readable JWT. It may still be valid.
var ErrOpaque = errors.New("the token's claims cannot be read")

// ReadClaims decodes a token without checking its signature.
func ReadClaims(token string) (Claims, error) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return Claims{}, ErrOpaque
	}
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	if err != nil {
		return Claims{}, ErrOpaque
	}
	raw, err := microsoft.Decode[struct {
		TenantID string   `json:"tid"`
		AppID    string   `json:"appid"`
		AppIDv2  string   `json:"azp"`
		ObjectID string   `json:"oid"`
		User     string   `json:"upn"`
		UserV2   string   `json:"preferred_username"`
		Guest    string   `json:"unique_name"`
		Audience string   `json:"aud"`
		Roles    []string `json:"roles"`
		Scopes   string   `json:"scp"`
		Expires  float64  `json:"exp"`
	}](payload)
	if err != nil {
		return Claims{}, ErrOpaque
	}
	claims := Claims{
		TenantID: raw.TenantID, AppID: cmp.Or(raw.AppID, raw.AppIDv2), ObjectID: raw.ObjectID,
		User: cmp.Or(raw.User, raw.UserV2, raw.Guest), Audience: raw.Audience,
		Roles: raw.Roles, Scopes: strings.Fields(raw.Scopes),
	}
	if raw.Expires != 0 {
		claims.Expires = time.Unix(int64(raw.Expires), 0).UTC()
	}
	return claims, nil
}
