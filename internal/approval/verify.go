package approval

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/headwater-bi/headwater/internal/store"
)

// Verify checks a tenant's audit log, and its requests and their files against it. It can run beside writers.
func Verify(ctx context.Context, records store.Records) ([]store.Problem, error) {
	v := &verifier{records: records}
	for _, check := range []func(context.Context) error{v.chain, v.ends, v.requests} {
		if err := check(ctx); err != nil {
			return v.problems, err
		}
	}
	return v.problems, nil
}

type verifier struct {
	records  store.Records
	problems []store.Problem
}

func (v *verifier) report(subject, format string, args ...any) {
	v.problems = append(v.problems, store.Problem{Check: "audit", Subject: subject, Detail: fmt.Sprintf(format, args...)})
}

func entryName(number int) string { return "entry " + strconv.Itoa(number) }

func (v *verifier) chain(ctx context.Context) error {
	var last head
	unexplained := map[int]bool{}
	err := eachEntry(ctx, v.records, func(e Entry) {
		switch {
		case e.Number != last.Number+1:
			v.report(entryName(e.Number), "the audit log lacks what came before it, from entry %d", last.Number+1)
		case e.Hash != e.chained(last.Hash):
			v.report(entryName(e.Number), "it does not match its hash")
		case e.Erased() && e.Person+e.Note == "":
			unexplained[e.Number] = true
		case e.seal != e.sealed():
			v.report(entryName(e.Number), "its person or note has been changed")
		}
		if e.Event == eventErased && e.Request == 0 {
			for erased := range strings.FieldsSeq(e.stateHash) {
				number, _ := strconv.Atoi(erased) // anything else explains no entry
				delete(unexplained, number)
			}
		}
		last = head{e.Number, e.Hash}
	}, `1 = 1`)
	for _, number := range slices.Sorted(maps.Keys(unexplained)) {
		v.report(entryName(number), "its person and note are gone, and no erasure is logged")
	}
	return err
}

// ends compares in one statement, so that a commit meanwhile cannot look like damage.
func (v *verifier) ends(ctx context.Context) error {
	var last, recorded head
	err := v.records.Each(ctx, store.Into(&last.Number, &last.Hash, &recorded.Number, &recorded.Hash), `SELECT
		COALESCE((SELECT MAX(number) FROM audit WHERE tenant = :tenant), 0),
		COALESCE((SELECT hash FROM audit WHERE tenant = :tenant ORDER BY number DESC LIMIT 1), ''),
		COALESCE((SELECT number FROM audit_heads WHERE tenant = :tenant), 0),
		COALESCE((SELECT hash FROM audit_heads WHERE tenant = :tenant), '')`)
	switch {
	case last.Number < recorded.Number:
		v.report("", "the audit log is cut off: it ends at entry %d of %d", last.Number, recorded.Number)
	case last != recorded:
		v.report("", "the audit log does not end where it is recorded to, at entry %d", recorded.Number)
	}
	return err
}

func (v *verifier) requests(ctx context.Context) error {
	files := map[string]string{}
	err := v.records.Each(ctx, func(rows *sql.Rows) error {
		var row Request
		var body, logged string
		if err := rows.Scan(&row.Number, &row.Kind, &row.Subject.ID, &row.State, &row.Version, &body, &logged); err != nil {
			return err
		}
		r, err := Decode[Request]([]byte(body))
		if err != nil || hashOf(body) != logged || r.Kind != row.Kind || r.Subject.ID != row.Subject.ID || r.State != row.State || r.Version != row.Version {
			v.report(row.ID(), "the request disagrees with the audit log")
		}
		for _, e := range r.Evidence {
			files[e.FileHash] = row.ID()
		}
		return nil
	}, `SELECT number, kind, subject, state, version, body, `+loggedState+` FROM requests WHERE tenant = :tenant ORDER BY number`)
	if err != nil {
		return err
	}
	err = v.records.Each(ctx, func(rows *sql.Rows) error {
		var number int
		err := rows.Scan(&number)
		v.report(requestID(number), "the request is in the audit log, and missing from the store")
		return err
	}, `SELECT DISTINCT request FROM audit WHERE tenant = :tenant AND request > 0
		AND request NOT IN (SELECT number FROM requests WHERE tenant = :tenant) ORDER BY request`)
	if err != nil {
		return err
	}
	return v.files(ctx, files)
}

// files takes the id of a request for each hash that is wanted.
func (v *verifier) files(ctx context.Context, wanted map[string]string) error {
	delete(wanted, "")
	err := v.records.Each(ctx, func(rows *sql.Rows) error {
		var hash, content string
		err := rows.Scan(&hash, &content)
		if hashOf(content) == hash {
			delete(wanted, hash)
		}
		return err
	}, `SELECT hash, content FROM request_files WHERE tenant = :tenant`)
	for _, id := range slices.Sorted(maps.Values(wanted)) {
		v.report(id, "a file of its evidence is missing or changed")
	}
	return err
}
