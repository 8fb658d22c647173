package approval

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/mail"
	"strconv"
	"strings"
	"time"

	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/jobs"
	"github.com/headwater-bi/headwater/internal/notify"
	"github.com/headwater-bi/headwater/internal/store"
)

// post empties the outbox during one run of the jobs.
type post struct {
	sender func() (*notify.Sender, error)
	now    func() time.Time
	sent   int
	// refused are the digests that will never be taken.
	refused []Problem
}

// route gives each new notice a row and a job per channel.
func (p *post) route(ctx context.Context, d Desk, _ jobs.Attempt) error {
	sender, err := p.sender()
	if err != nil {
		return err
	}
	for more := true; more && err == nil; {
		err = d.Write(ctx, func(tx *Tx) (err error) {
			more, err = routeSome(tx, sender.Channels())
			return err
		})
	}
	return err
}

// routeSome takes whole people, so that no digest is split, and few enough to keep the transaction short.
func routeSome(tx *Tx, channels []string) (found bool, err error) {
	people := map[string][]int{}
	err = tx.Each(tx.Context(), func(rows *sql.Rows) error {
		var person string
		var number int
		err := rows.Scan(&person, &number)
		people[person] = append(people[person], number)
		return err
	}, `SELECT person, number FROM notices WHERE `+unrouted+` AND person IN
		(SELECT DISTINCT person FROM notices WHERE `+unrouted+` ORDER BY person LIMIT 100) ORDER BY number`)
	for person, numbers := range people {
		for i := len(channels) - 1; i >= 0 && err == nil; i-- {
			err = routeTo(tx, channels[i], person, numbers, i > 0)
		}
	}
	return len(people) > 0, err
}

const unrouted = `tenant = :tenant AND state = 'queued' AND channel = ''`

func routeTo(tx *Tx, channel, person string, numbers []int, copies bool) error {
	statement := `UPDATE notices SET channel = ? WHERE tenant = :tenant AND number = ?`
	if copies {
		statement = `INSERT INTO notices (tenant, number, person, channel, request, title, body, page, state, queued_at)
			SELECT tenant, ` + nextNotice + `, person, CAST(? AS TEXT), request, title, body, page, state, queued_at FROM notices WHERE tenant = :tenant AND number = ?`
	}
	for _, number := range numbers {
		if err := tx.Exec(statement, channel, number); err != nil {
			return err
		}
	}
	return tx.Enqueue(sendJob(channel, person))
}

func sendJob(channel, person string) jobs.Job {
	return jobs.Job{Kind: jobSend, Key: channel + " " + person, Lane: channel, Payload: person}
}

// send delivers what is queued for a person on a channel. A crash after the service has taken a
// digest, and before that is recorded, sends it again under the same id.
func (p *post) send(ctx context.Context, d Desk, job jobs.Attempt) error {
	sender, err := p.sender()
	if err != nil {
		return err
	}
	limits := sender.Limits(job.Lane)
	for {
		b, err := d.gather(ctx, job.Lane, job.Payload, limits.Notices)
		if err != nil || len(b.numbers) == 0 {
			return err
		}
		failure := unaddressable(job.Lane, b.To)
		if failure == nil {
			if err := p.pace(ctx, d, job.Lane, limits.Rates); err != nil {
				return err
			}
			failure = sender.Send(ctx, job.Lane, b.Digest)
		}
		if err := p.record(context.WithoutCancel(ctx), d, job, b, failure); err != nil {
			return err
		}
	}
}

// unaddressable fails mail for a name or an id. Chat and webhooks can still say whom it is for.
func unaddressable(channel, person string) error {
	if _, err := mail.ParseAddress(person); err == nil || channel != notify.File && channel != notify.SMTP && channel != notify.Graph {
		return nil
	}
	return &notify.Error{Channel: channel, Cause: fmt.Sprintf("%q is not a mail address, so tell them another way", person), Permanent: true}
}

// record stores how a digest fared, and returns what its job should.
func (p *post) record(ctx context.Context, d Desk, job jobs.Attempt, b batch, failure error) error {
	state, sentAt, reason, outcome := Sent, p.now(), "", failure
	if failure != nil {
		state, sentAt, reason = Queued, time.Time{}, jobs.Storable(failure)
	}
	wait := notify.RetryAfter(failure)
	switch {
	case failure == nil:
		p.sent += len(b.numbers)
	case notify.IsPermanent(failure):
		state, outcome = Failed, nil
		p.refused = append(p.refused, Problem{What: "notices to " + b.To, Problem: reason})
	case wait > 0:
		outcome = jobs.Snooze{Until: p.now().Add(wait), Cause: failure}
	case job.Last:
		state = Failed
	}
	err := d.Write(ctx, func(tx *Tx) error {
		for _, number := range b.numbers {
			err := tx.Exec(`UPDATE notices SET state = ?, sent_at = ?, error = ? WHERE tenant = :tenant AND number = ?`, state, store.Millis(sentAt), reason, number)
			if err != nil {
				return err
			}
		}
		if wait > 0 {
			return hold(tx, job.Lane, p.now().Add(wait))
		}
		return nil
	})
	return cmp.Or(err, outcome)
}

// batch is a digest with the notices that it is made of.
type batch struct {
	notify.Digest
	numbers []int
}

// gather takes at most so many of the queued notices, or all for 0.
func (d Desk) gather(ctx context.Context, channel, person string, most int) (batch, error) {
	b := batch{Digest: notify.Digest{To: person}}
	err := d.View.Records().Each(ctx, func(rows *sql.Rows) error {
		var number int
		var title, page string
		var body []byte
		if err := rows.Scan(&number, &title, &body, &page); err != nil {
			return err
		}
		c, err := Decode[content](body)
		b.numbers = append(b.numbers, number)
		b.Notices = append(b.Notices, notify.Notice{
			ID: noticeID(number), Kind: c.Kind, To: person, Subject: title, Lines: c.Lines, Link: link(d.Settings.Server, page), Attachments: c.Attachments,
		})
		return err
	}, `SELECT number, title, body, page FROM notices WHERE tenant = :tenant AND state = ? AND channel = ? AND person = ? ORDER BY number LIMIT ?`,
		Queued, channel, person, cmp.Or(most, 1_000_000))
	if len(b.numbers) > 0 {
		b.ID = d.Settings.Tenant + "/" + noticeID(b.numbers[0])
	}
	return b, err
}

func noticeID(number int) string { return "N-" + strconv.Itoa(number) }

// link falls back on the address at which the server listens, which is right for someone on the same machine.
func link(server config.Server, page string) string {
	if page == "" {
		return ""
	}
	base := server.PublicURL
	if base == "" {
		if base = "http://"; server.TLS.CertificateFile != "" {
			base = "https://"
		}
		if base += server.Listen; strings.HasPrefix(server.Listen, ":") {
			base = strings.Replace(base, "//", "//localhost", 1)
		}
	}
	return strings.TrimRight(base, "/") + page
}

var errHeld = errors.New("the channel is being left alone after a refusal; once that is mended, run headwater notices retry")
