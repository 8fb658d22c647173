package approval_test

import (
	"strings"
	"testing"

	"github.com/headwater-bi/headwater/internal/approval"
	"github.com/headwater-bi/headwater/internal/store"
)

// history leaves entries 1 to 5, the last of them about no request.
func (o *office) history() *approval.Request {
	r := o.open("ladder", gates()...)
	must(0, o.approve(steward, r, "steward"))
	o.change(o.as(council), r, func(tx *approval.Tx) error {
		must(0, tx.Attach(r, approval.Evidence{}, approval.File{Name: "a.bin", Content: []byte{0, 255}}))
		must(0, tx.Comment(r, "Ask STAN@example.com \x00\xff"))
		return tx.Log("noted", "ladder", "")
	})
	return r
}

func TestVerifyFindsEveryKindOfDamage(t *testing.T) {
	const mine = ` WHERE tenant = :tenant`
	eachOffice(t, func(t *testing.T, o *office) {
		for damage, finding := range map[string]string{
			`UPDATE audit SET event = 'rejected'` + mine + ` AND number = 2`:                "entry 2: it does not match its hash",
			`UPDATE audit SET logged_at = 1` + mine + ` AND number = 2`:                     "entry 2: it does not match its hash",
			`UPDATE audit SET person = 'x'` + mine + ` AND number = 2`:                      "entry 2: its person or note has been changed",
			`UPDATE audit SET salt = '', note = 'x'` + mine + ` AND number = 2`:             "entry 2: its person or note has been changed",
			`UPDATE audit SET salt = '', person = '', note = ''` + mine + ` AND number = 2`: "no erasure is logged",
			`DELETE FROM audit` + mine + ` AND number = 1`:                                  "lacks what came before it, from entry 1",
			`DELETE FROM audit` + mine + ` AND number = 5`:                                  "cut off: it ends at entry 4 of 5",
			`DELETE FROM audit` + mine:                                                      "R-1: the request disagrees",
			`DELETE FROM audit_heads` + mine:                                                "does not end where",
			`UPDATE requests SET state = 'completed'` + mine:                                "R-1: the request disagrees",
			`UPDATE requests SET body = REPLACE(body, 'stan@', 'otto@')` + mine:             "R-1: the request disagrees",
			`DELETE FROM requests` + mine:                                                   "R-1: the request is in the audit log, and missing",
			`UPDATE request_files SET content = 'x'` + mine:                                 "R-1: a file of its evidence",
		} {
			o.settings.Tenant = damage
			must(o.store.NewRecords(t.Context(), damage))
			if o.history(); o.damage() != "" {
				t.Fatal(o.damage())
			}
			if o.exec(damage); !strings.Contains(o.damage(), finding) {
				t.Errorf("after %s: %s", damage, o.damage())
			}
		}
	})
}

func TestLaterWritesDoNotHideDamage(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		r := o.history()
		o.exec(`UPDATE requests SET body = REPLACE(body, 'stan@', 'otto@') WHERE tenant = :tenant`)
		refused(t, o.approve(council, r, "council"), "disagrees with the audit log")
		o.exec(`DELETE FROM audit WHERE tenant = :tenant AND number = 5`)
		o.open("rope", gates()...)
		if !strings.Contains(o.damage(), "from entry 5") {
			t.Error(o.damage())
		}
	})
}

func TestAPersonCanBeErasedFromTheLog(t *testing.T) {
	eachOffice(t, func(t *testing.T, o *office) {
		o.history()
		must(0, o.itself().Write(t.Context(), func(tx *approval.Tx) error { return tx.EraseFromLog(steward) }))
		var named, erased int
		must(0, o.scope().View.Records().Each(t.Context(), store.Into(&named, &erased), `SELECT COUNT(*) FILTER (WHERE LOWER(person || note) LIKE '%stan%'),
			COUNT(*) FILTER (WHERE salt = '') FROM audit WHERE tenant = :tenant`))
		if named != 0 || erased != 2 || o.damage() != "" {
			t.Errorf("%d name them, %d are erased; %s", named, erased, o.damage())
		}
	})
}
