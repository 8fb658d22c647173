package certify

import (
	"slices"
	"strings"
	"unicode"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/approval"
)

// maySign is the core's rule, with the reasons that only certification knows.
func (x *decision) maySign() error {
	r, who := x.r, x.Actor.Person
	if r.State != approval.Open {
		return x.MaySign(r)
	}
	step := r.Current()
	switch {
	case mayName(r.Requester, who):
		return answer.Refuse("nobody approves their own request, or rejects it, and %s was made by %s; leave it to a reviewer, or take it back with headwater request withdraw %[1]s", r.ID(), r.Requester)
	case isAny(x.Actor, x.file.Owners...) || slices.ContainsFunc(x.file.Owners, func(owner string) bool { return mayName(owner, who) }):
		return answer.Refuse("%s cannot sign %s: they own its item, or did during this review; leave it to another reviewer", who, r.ID())
	case slices.Contains(x.file.signedOtherThan(step.Name), who):
		return answer.Refuse("%s cannot sign the %s gate of %s: they signed another of its gates, and nobody passes two; leave it to another reviewer", who, step.Name, r.ID())
	case len(step.People)+len(x.Members(step.Role)) == 0 && !x.Holds(step.Role):
		return answer.Refuse("nobody is named to sign the %s gate of %s; list stewards and a council under certify.domains in the settings (--config)", step.Name, r.ID())
	}
	return x.MaySign(r)
}

// mayName reports whether a name is an address's holder. A scan or an operator can give "Ana Lee" for ana.lee@example.com.
func mayName(name, address string) bool {
	if strings.Contains(name, "@") || name == "" {
		return name == address && name != ""
	}
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
	}
	local, _, _ := strings.Cut(address, "@")
	return letters(name) == letters(local)
}

// rememberSigners keeps who signed each gate, before a reopening sets their signatures aside.
func (f *dossier) rememberSigners(r *approval.Request) {
	for _, step := range r.Steps {
		for _, d := range step.Decisions {
			f.Signed = append(f.Signed, signature{step.Name, d.Person})
		}
	}
}

// signedOtherThan lists those whom a waiver, or a signature of an earlier round, keeps from a gate.
func (f *dossier) signedOtherThan(step string) (people []string) {
	for _, s := range f.Signed {
		if s.Step != step {
			people = append(people, s.Person)
		}
	}
	return people
}

// staffed reports whether the business and governance gates can each have a person of their own, without some people.
// A gate that names nobody falls to a role, which is taken to have enough.
func staffed(gates [][]string, without ...string) bool {
	var left []string
	named := 0
	for _, people := range gates {
		if len(people) == 0 {
			continue
		}
		able := slices.DeleteFunc(approval.People(people...), func(p string) bool { return slices.Contains(without, p) })
		if len(able) == 0 {
			return false
		}
		left, named = append(left, able...), named+1
	}
	return len(approval.People(left...)) >= named
}

// leavesSomeone refuses a signature after which the later gates could not each have a person of their own.
func (x *decision) leavesSomeone() error {
	var gates [][]string
	for _, name := range []string{StepBusiness, StepGovernance} {
		step := x.r.Step(name)
		if step == x.r.Current() || !step.Passed.IsZero() {
			continue
		}
		gates = append(gates, slices.DeleteFunc(slices.Concat(step.People, x.Members(step.Role)), func(p string) bool { return p == x.r.Requester || slices.Contains(step.Excluded, p) }))
		if staffed(gates) && !staffed(gates, x.Actor.Person) {
			return answer.Refuse("%s is needed at the %s gate of %s, and nobody passes two gates; leave this one to someone else, such as an administrator for a waiver",
				x.Actor.Person, name, x.r.ID())
		}
	}
	return nil
}
