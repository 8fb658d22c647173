package certify

import (
	"context"
	"net/mail"
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// OwnerParams records who owns an item.
type OwnerParams struct {
	Target
	Group   string   `query:"group" label:"Owning group" required:"true" doc:"the team's name, mail address or object id"`
	Members []string `query:"member" label:"Members" doc:"the members' mail addresses, if known; they count as owners, so they cannot approve it"`
}

// RecordOwner replaces an item's owning group.
func RecordOwner(ctx context.Context, d approval.Desk, p OwnerParams) (Status, error) {
	st, err := find(ctx, d, p.Target)
	if err != nil {
		return Status{}, err
	}
	members, err := readMembers(p.Members)
	next := st
	next.group = Group{Name: p.Group, Members: members}
	switch {
	case err != nil:
		return Status{}, err
	case !st.involves(d) && !d.Actor.Entered:
		return Status{}, answer.Refuse("only its owners, its workspace's administrators and its domain's reviewers record who owns %s", st.describe())
	case isAny(d.Actor, st.owners()...) && !isAny(d.Actor, next.owners()...) && st.governedBy(d):
		return Status{}, answer.Refuse("%s reviews this item, and so cannot leave its owning group by their own hand; ask another owner", d.Actor.Person)
	}
	err = d.Write(ctx, func(tx *approval.Tx) error {
		err := tx.Exec(`INSERT INTO owning_groups (tenant, item, number, name, members, recorded_by, recorded_at)
			VALUES (:tenant, ?, (SELECT COALESCE(MAX(number), 0) + 1 FROM owning_groups WHERE tenant = :tenant AND item = ?), ?, ?, ?, ?)`,
			st.item.ID, st.item.ID, p.Group, strings.Join(members, " "), d.Actor.Person, store.Millis(d.Now))
		if err != nil {
			return err
		}
		return tx.Log("owner recorded", st.item.ID, strings.TrimSuffix(p.Group+": "+strings.Join(members, ", "), ": "))
	})
	if err != nil {
		return Status{}, err
	}
	open, err := d.AsHeadwater().Requests(ctx, approval.Filter{Kind: Kind, State: approval.Open, Subject: st.item.ID})
	if err == nil && len(open) > 0 {
		err = ignoreStale((&clerk{Scope: d.Scope}).update(ctx, d, open[0]))
	}
	if err != nil {
		return Status{}, err
	}
	return Show(ctx, d.Scope, Target{Item: st.item.ID}.params())
}

// readMembers also takes several on a line, as a mail program copies them.
func readMembers(lines []string) ([]string, error) {
	var members []string
	for _, line := range lines {
		if id := estate.NormalID(line); estate.IsGUID(id) {
			members = append(members, id)
			continue
		}
		addresses, err := mail.ParseAddressList(strings.Trim(strings.ReplaceAll(line, ";", ","), ", "))
		if err != nil || slices.ContainsFunc(addresses, func(a *mail.Address) bool { return strings.ContainsAny(a.Address, " \t") }) {
			return nil, answer.Refuse("the member %.80q is not a mail address like ana@example.com", line)
		}
		for _, address := range addresses {
			members = append(members, address.Address)
		}
	}
	return approval.People(members...), nil
}

// RevokeParams takes a certificate away.
type RevokeParams struct {
	Target
	Reason string `query:"reason" input:"lines" required:"true" doc:"why it no longer holds; everyone who can see the item can read this"`
}

// Revoke ends an item's certificate, and asks for its badge to be removed.
func Revoke(ctx context.Context, d approval.Desk, p RevokeParams) (Status, error) {
	st, err := find(ctx, d, p.Target)
	if err != nil {
		return Status{}, err
	}
	certificates, err := readCertificates(ctx, d.View.Records(), d.Now, st.item.ID)
	c := Latest(certificates)[st.item.ID]
	switch {
	case err != nil:
		return Status{}, err
	case !c.InForce():
		return Status{}, answer.Refuse("%s has no certificate in force", st.describe())
	case !st.governedBy(d) && !isAny(d.Actor, st.owners()...):
		return Status{}, answer.Refuse("only its owners, its domain's reviewers and administrators can revoke the certificate of %s", st.describe())
	}
	r, err := d.AsHeadwater().Find(ctx, c.RequestID())
	if err == nil {
		err = d.Change(ctx, r, func(tx *approval.Tx) error { return revoke(tx, st, r, p.Reason) })
	}
	if err != nil {
		return Status{}, err
	}
	return Show(ctx, d.Scope, Target{Item: st.item.ID}.params())
}

func revoke(tx *approval.Tx, st standing, r *approval.Request, reason string) error {
	ended, err := endCertificates(tx, Revoked, reason, `request = ?`, r.Number)
	switch {
	case err != nil:
		return err
	case ended == 0:
		return answer.Refuse("the certificate of %s has just ended", st.describe())
	}
	if err := tx.Record(r, "revoked", reason); err != nil {
		return err
	}
	if r.State == approval.Open {
		if err := tx.Cancel(r, "Its certificate was revoked."); err != nil {
			return err
		}
	}
	return tx.Notify(approval.Notice{To: slices.Concat(st.concerned(r), st.domain.Council), Request: r,
		Title: "The certificate of " + st.item.Label() + " is revoked",
		Lines: []string{tx.Desk.Actor.Person + " revoked it: " + reason, "Remove its badge in Power BI: " + st.item.URL(tx.Desk.Settings.Portal())}})
}
