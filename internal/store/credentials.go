package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/viewer"
)

// CredentialKind is how a secret is presented.
type CredentialKind string

// The kinds. A secret of one kind is worthless as another.
const (
	SignInLink CredentialKind = "link"
	Session    CredentialKind = "session"
	APIToken   CredentialKind = "token"
)

// Credential is what a secret stands for.
type Credential struct {
	Hash                            string
	Kind                            CredentialKind
	Viewer                          viewer.Viewer
	Created, Expires, Used, Revoked time.Time
}

const (
	credentialColumns = `hash, kind, person, name, principals, role, operator, read_only, created_at, expires_at, used_at, revoked_at`
	ofNamedTenant     = `tenant = (SELECT id FROM tenants WHERE name = ?)`
	liveCredential    = ofNamedTenant + ` AND kind = ? AND hash = ? AND expires_at > ? AND revoked_at = 0`
)

// ErrNoCredential is a secret that is unknown, expired, spent or revoked.
var ErrNoCredential = errors.New("it is unknown, expired or revoked")

func scanCredential(scan func(...any) error) (c Credential, err error) {
	var principals string
	var created, expires, used, revoked int64
	v := &c.Viewer
	err = scan(&c.Hash, &c.Kind, &v.Person, &v.Name, &principals, &v.Role, &v.Operator, &v.ReadOnly, &created, &expires, &used, &revoked)
	if errors.Is(err, sql.ErrNoRows) {
		return c, ErrNoCredential
	}
	if principals != "" {
		v.Principals = strings.Split(principals, "\n")
	}
	c.Created, c.Expires, c.Used, c.Revoked = fromMillis(created), fromMillis(expires), fromMillis(used), fromMillis(revoked)
	return c, err
}

// AddCredential stores a credential, and forgets the links and sessions that have expired.
func (s *Store) AddCredential(ctx context.Context, tenant string, c Credential) error {
	id, err := s.createTenant(ctx, tenant)
	if err != nil {
		return err
	}
	v := c.Viewer
	return s.write(ctx, func(tx *transaction) error {
		err := tx.exec(`DELETE FROM credentials WHERE tenant = ? AND kind IN (?, ?) AND expires_at <= ?`,
			id, string(SignInLink), string(Session), toMillis(c.Created))
		if err != nil {
			return err
		}
		return tx.insert("credentials (tenant, "+credentialColumns+")", "", []any{
			id, c.Hash, string(c.Kind), v.Person, v.Name, strings.Join(v.Principals, "\n"), string(v.Role),
			toFlag(v.Operator), toFlag(v.ReadOnly), toMillis(c.Created), toMillis(c.Expires), 0, 0,
		})
	})
}

// Credential finds one that is good at a time, or returns ErrNoCredential.
func (s *Store) Credential(ctx context.Context, tenant string, kind CredentialKind, hash string, at time.Time) (Credential, error) {
	return scanCredential(s.row(ctx, `SELECT `+credentialColumns+` FROM credentials WHERE `+liveCredential,
		tenant, string(kind), hash, toMillis(at)).Scan)
}

// TakeCredential is Credential, and deletes it. Of several who try at once, one succeeds.
func (s *Store) TakeCredential(ctx context.Context, tenant string, kind CredentialKind, hash string, at time.Time) (c Credential, err error) {
	// Looking first keeps guesses away from the writer.
	if c, err = s.Credential(ctx, tenant, kind, hash, at); err != nil {
		return c, err
	}
	err = s.write(ctx, func(tx *transaction) (err error) {
		query := s.engine.statement(`DELETE FROM credentials WHERE hash = ? RETURNING ` + credentialColumns)
		c, err = scanCredential(tx.tx.QueryRowContext(tx.ctx, query, hash).Scan)
		return err
	})
	return c, err
}

// Credentials lists those of a kind, good or not, oldest first.
func (s *Store) Credentials(ctx context.Context, tenant string, kind CredentialKind) ([]Credential, error) {
	var all []Credential
	err := s.each(ctx, func(rows *sql.Rows) error {
		c, err := scanCredential(rows.Scan)
		all = append(all, c)
		return err
	}, `SELECT `+credentialColumns+` FROM credentials WHERE `+ofNamedTenant+` AND kind = ? ORDER BY created_at, hash`, tenant, string(kind))
	return all, err
}

// NoteCredentialUse records when a credential was last presented.
func (s *Store) NoteCredentialUse(ctx context.Context, hash string, at time.Time) error {
	return s.write(ctx, func(tx *transaction) error {
		return tx.exec(`UPDATE credentials SET used_at = ? WHERE hash = ?`, toMillis(at), hash)
	})
}

// RevokeCredential ends a credential and keeps its record.
func (s *Store) RevokeCredential(ctx context.Context, hash string, at time.Time) error {
	return s.write(ctx, func(tx *transaction) error {
		return tx.exec(`UPDATE credentials SET revoked_at = ? WHERE hash = ? AND revoked_at = 0`, toMillis(at), hash)
	})
}

// SetServerAddress records where a server takes sign-in links, or with "" that it takes none.
func (s *Store) SetServerAddress(ctx context.Context, tenant, address string) error {
	id, err := s.createTenant(ctx, tenant)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx *transaction) error {
		return tx.insert("server_addresses (tenant, address)", "ON CONFLICT (tenant) DO UPDATE SET address = excluded.address", []any{id, address})
	})
}

// ServerAddress returns what was last recorded, or "".
func (s *Store) ServerAddress(ctx context.Context, tenant string) (address string, err error) {
	err = s.row(ctx, `SELECT COALESCE(MAX(address), '') FROM server_addresses WHERE `+ofNamedTenant, tenant).Scan(&address)
	return address, err
}
