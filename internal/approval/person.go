package approval

import (
	"net/mail"
	"slices"
	"strings"
)

// Person gives a name or address in the one form in which people are stored and compared.
func Person(name string) string {
	name = strings.TrimSpace(name)
	if address, err := mail.ParseAddress(name); err == nil {
		name = address.Address
	}
	return strings.ToLower(name)
}

// People is Person for several, sorted, without blanks or repeats.
func People(names ...string) []string {
	people := []string{}
	for _, name := range names {
		if person := Person(name); person != "" {
			people = append(people, person)
		}
	}
	slices.Sort(people)
	return slices.Compact(people)
}
