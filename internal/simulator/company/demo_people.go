package company

import (
	"slices"
	"strings"
)

// The people who appear in more than one part of the company.
const (
	steward      = "Imogen Farrow"
	engineer     = "Tobias Quill"
	salesAnalyst = "Marisol Venn"
	controller   = "Anselm Okoro"
	planner      = "Ruth Calloway"
)

type teams struct {
	data, leaders, sales, stores, marketing, finance, supply, people, everyone *Principal
}

func (d *demo) hire() {
	given := strings.Fields("Ada Bram Cleo Dev Edith Farid Greta Hugo Ines Jonah Keiko Luis Maeve Nico Odile Pavel Rosa Sami Thea")
	family := strings.Fields("Ashgrove Brandt Corrigan Dunmore Eskelin Fontaine Galloway Hartigan Ibarra Jessop Kovar Lindqvist " +
		"Marchetti Nakamura Oyelaran Pemberly Rasmussen Sandoval Thackeray Underhill Valcourt Whitlock Yarrow")
	team := func(name string, size int) *Principal {
		g := d.AddGroup(name)
		for range size {
			// The two lengths share no factor, so no name comes twice.
			n := len(d.People)
			g.Members = append(g.Members, d.AddPerson(given[n%len(given)]+" "+family[n%len(family)]))
		}
		return g
	}
	t := teams{
		data: team("Data Team", 9), leaders: team("Leadership Team", 11), sales: team("Sales Team", 64),
		stores: team("Store Managers", 58), marketing: team("Marketing Team", 26), finance: team("Finance Team", 24),
		supply: team("Supply Chain Team", 32), people: team("People Team", 8),
	}
	t.everyone = d.AddGroup("All Employees", slices.Clone(d.Groups)...)
	d.teams = t
}

// person returns the employee with a name, hiring one if need be.
func (d *demo) person(name string) *Principal {
	if i := slices.IndexFunc(d.People, func(p *Principal) bool { return p.Name == name }); i >= 0 {
		return d.People[i]
	}
	return d.AddPerson(name)
}

func (d *demo) guest(name, email string) *Principal {
	p := d.AddPerson(name)
	p.Email, p.Guest = email, true
	return p
}
