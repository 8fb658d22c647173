// Package approval is the core of every workflow: requests with ordered steps, an audit log
// and an outbox, all written in one transaction.
//
// # Building a workflow
//
// Describe it as a [Workflow], and list that and its actions in package app. An action is given
// a [Desk]: the tenant as it is now, and who acts. Analyse first, then write.
//
//	r := &approval.Request{Kind: "loan", Subject: catalog.RefTo(item), Title: "Lend " + item.Label(), Steps: []approval.Step{
//		{Name: "checks", Kind: approval.Automatic},
//		{Name: "steward", Kind: approval.AnyOf, People: stewards, NotRequester: true, Excluded: owners,
//			Separate: true, Actions: []string{"loan approve", "loan reject"}},
//		{Name: "handover", Kind: approval.Task, Link: address},
//	}}
//	err := d.Write(ctx, func(tx *approval.Tx) error {
//		if err := tx.Open(r, note); err != nil || !checksPass {
//			return err
//		}
//		return tx.Pass(r, "checks", "all checks pass")
//	})
//
// To decide, find the request with [Desk.FindOpen] and go through [Desk.Change], which refuses a
// stale version. The core judges who may sign. Mark such an action Decides, and answer with [Show].
//
//	err := d.Change(ctx, r, func(tx *approval.Tx) error {
//		return tx.Approve(r, "steward", approval.Decision{Note: p.Note})
//	})
//
// Each method of [Tx] saves the request and logs an entry. The people of each new step are told,
// reminded and escalated over without more ado. A change to a request's fields is kept only
// once [Tx.Revise], [Tx.Record] or another method has saved it.
//
//   - What follows from the last step, such as a certificate, belongs in Workflow.Closed.
//   - Keep small things in Request.Data, and the rest in tables of your own: a Tx is a [store.Tx].
//   - Never call a service in a transaction. Use [Tx.Notify], or [Tx.Enqueue] with Workflow.Jobs.
//   - Follow scans in Workflow.Review with [Desk.Follow], and there pass tasks, [Tx.Reopen] or
//     [Tx.Cancel]. [Tx.Once] keeps an alert from being repeated.
//   - A question reads through [Reading]. A desk lists only what its actor may see; for counts,
//     or a table that everyone may read, use [Desk.AsHeadwater].
//
// Package approvaltest kills a real process around each commit of a workflow's commands.
package approval
