package app

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/viewer"
)

// ErrNoCredential is a link, session or token that is unknown, expired, spent or revoked.
var ErrNoCredential = store.ErrNoCredential

// LinkParameter carries the one-time token in a sign-in link.
const LinkParameter = "token"

const linkLife = time.Hour

// hashSecret needs no salt or stretching, since every secret is at least 128 random bits.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (a *App) addCredential(ctx context.Context, kind store.CredentialKind, secret string, v viewer.Viewer, life time.Duration) (store.Credential, error) {
	now := time.Now().Truncate(time.Millisecond)
	c := store.Credential{Hash: hashSecret(secret), Kind: kind, Viewer: v, Created: now, Expires: now.Add(life)}
	return c, a.store.AddCredential(ctx, a.Settings.Tenant, c)
}

// AnnounceServer records where a server takes sign-in links, or with "" that it takes none.
func (a *App) AnnounceServer(ctx context.Context, address string) error {
	return a.store.SetServerAddress(ctx, a.Settings.Tenant, address)
}

// SignInLink returns an address that signs the viewer in once. With no server address it uses the one last announced.
func (a *App) SignInLink(ctx context.Context, server string, v viewer.Viewer) (link string, err error) {
	if server == "" {
		if server, err = a.store.ServerAddress(ctx, a.Settings.Tenant); err != nil {
			return "", err
		}
	}
	if server == "" {
		return "", answer.Refuse("no server takes sign-in links for the store at %s: start headwater serve, or give this command the same --data. "+
			"A server that uses Entra ID takes none", a.store.Place())
	}
	secret := rand.Text()
	_, err = a.addCredential(ctx, store.SignInLink, secret, v, linkLife)
	return server + "/?" + LinkParameter + "=" + secret, err
}

// SpendLink returns whom a link's token signs in, the first time that it is asked.
func (a *App) SpendLink(ctx context.Context, secret string) (viewer.Viewer, error) {
	c, err := a.store.TakeCredential(ctx, a.Settings.Tenant, store.SignInLink, hashSecret(secret), time.Now())
	return c.Viewer, err
}

// StartSession returns the secret for a cookie.
func (a *App) StartSession(ctx context.Context, v viewer.Viewer) (string, error) {
	secret := rand.Text()
	_, err := a.addCredential(ctx, store.Session, secret, v, a.Settings.Server.SessionLife)
	return secret, err
}

// SessionViewer returns whose session a secret is.
func (a *App) SessionViewer(ctx context.Context, secret string) (viewer.Viewer, error) {
	c, err := a.store.Credential(ctx, a.Settings.Tenant, store.Session, hashSecret(secret), time.Now())
	return c.Viewer, err
}

// EndSession makes a secret worthless, if it is not already.
func (a *App) EndSession(ctx context.Context, secret string) error {
	_, err := a.store.TakeCredential(ctx, a.Settings.Tenant, store.Session, hashSecret(secret), time.Now())
	if errors.Is(err, ErrNoCredential) {
		return nil
	}
	return err
}

// Ping checks that the store can be read.
func (a *App) Ping(ctx context.Context) error { return a.store.Ping(ctx) }
