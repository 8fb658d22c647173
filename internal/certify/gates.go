package certify

import (
	"cmp"
	"context"
	"slices"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/store"
	"github.com/headwater-bi/headwater/internal/viewer"
)

func (x *decision) signBusiness(ctx context.Context, sub *subject, p ApproveParams) error {
	figures, err := readFigures(p.Measures, p.Source, sub)
	if err != nil {
		return err
	}
	signed := approval.Decision{Note: p.Note}
	for _, f := range figures {
		signed.Facts = append(signed.Facts, f.fact())
	}
	if signed.Data, err = approval.Encode(figures); err != nil {
		return err
	}
	return x.Change(ctx, x.r, func(tx *approval.Tx) error { return tx.Approve(x.r, StepBusiness, signed) })
}

func (c Confirmations) lacking() (lacks []string) {
	for _, needed := range []struct {
		given bool
		what  string
	}{
		{c.PersonalData != "", "whether it holds personal data (--personal-data none or present)"},
		{c.LabelSuits, "that the label suits the data (--label-suits)"},
		{c.SecurityReviewed, "that row- and object-level security were reviewed (--security-reviewed)"},
		{c.NoConflict, "that no certified item conflicts (--no-conflict)"},
	} {
		if !needed.given {
			lacks = append(lacks, needed.what)
		}
	}
	return lacks
}

func (x *decision) signGovernance(ctx context.Context, sub *subject, p ApproveParams) error {
	if lacks := p.lacking(); lacks != nil {
		return answer.Refuse("the governance gate needs you to confirm %s", answer.List(lacks))
	}
	duplicates, unseen, err := findDuplicates(ctx, x.Scope, sub)
	if err != nil {
		return err
	}
	conflicts := slices.DeleteFunc(duplicates, func(d Duplicate) bool { return !d.conflicts() })
	if len(conflicts) > 0 && p.Note == "" {
		refusal := answer.Refuse("it overlaps certified items in %s; say in a note why that is no conflict, or reject it", answer.Count(len(conflicts), "way"))
		for _, d := range conflicts[:min(len(conflicts), 20)] {
			if x.Actor.Role.Includes(viewer.Steward) {
				refusal.Choices = append(refusal.Choices, d.String())
			}
		}
		return refusal
	}
	signed := approval.Decision{Note: p.Note, Facts: []approval.Fact{
		{Label: "Label", Value: "suits the data"}, {Label: "Personal data", Value: p.PersonalData},
		{Label: "Row- and object-level security", Value: "reviewed"},
		{Label: "Conflicts", Value: "none, with " + answer.Count(len(conflicts), "overlap") + " found and " + answer.Count(unseen, "certified item") + " not compared"},
	}}
	return x.Change(ctx, x.r, func(tx *approval.Tx) error {
		if err := tx.Approve(x.r, StepGovernance, signed); err != nil {
			return err
		}
		return x.issue(tx, sub)
	})
}

// issue writes the certificate, in the transaction of the last signature.
func (x *decision) issue(tx *approval.Tx, sub *subject) error {
	r, reviewed := x.r, x.file.Content
	reviewed.Meaning = cmp.Or(reviewed.Meaning, sub.content.Meaning)
	content, err := approval.Encode(reviewed)
	if err != nil {
		return err
	}
	if _, err := endCertificates(tx, Renewed, "It was replaced by "+r.ID()+".", `item = ?`, r.Subject.ID); err != nil {
		return err
	}
	var earlier int
	if err := tx.Each(tx.Context(), store.Into(&earlier), `SELECT COUNT(*) FROM certificates WHERE tenant = :tenant AND item = ?`, r.Subject.ID); err != nil {
		return err
	}
	approved := r.Step(StepGovernance).Passed
	expires := approved.AddDate(0, x.Settings.Certify.Months, 0)
	err = tx.Exec(`INSERT INTO certificates (tenant, request, round, item, domain, requester, steward, council, renews, requested_at, approved_at, expires_at, content)
		VALUES (:tenant, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, r.Number, r.Round, r.Subject.ID, x.file.Domain, r.Requester, r.Step(StepBusiness).Decisions[0].Person,
		x.Actor.Person, min(earlier, 1), store.Millis(x.file.Since), store.Millis(approved), store.Millis(expires), string(content))
	if err != nil {
		return err
	}
	if err := tx.Record(r, "certificate issued", "It expires on "+answer.Time(expires).Short()+"."); err != nil {
		return err
	}
	// The core gives no later step to someone who has signed a gate, yet they may be the only one allowed to set the badge.
	task := r.Step(StepBadge)
	return tx.Notify(approval.Notice{To: []string{x.Actor.Person}, Title: r.ID() + " is approved: " + r.Title, Lines: []string{task.Title + ": " + task.Link, task.Status}, Request: r})
}
