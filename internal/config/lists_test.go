package config

import (
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type testTeam struct {
	Name   string   `yaml:"name"`
	Places []string `yaml:"places" names:"true"`
	People []string `yaml:"people"`
	Weight float64  `yaml:"weight"`
}

func (t *testTeam) setDefaults() { t.Weight = 1 }

func (t *testTeam) validate() *mistake {
	if t.Name == "" {
		return mistakeAt("name", "give the team a name")
	}
	return checkAddresses("people", t.People)
}

func readTeams(t *testing.T, text string) ([]testTeam, error) {
	t.Helper()
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		t.Fatal(err)
	}
	var section struct {
		Teams []testTeam `yaml:"teams"`
	}
	err := readMapping(root.Content[0], fieldsOf(reflect.ValueOf(&section).Elem()), "")
	return section.Teams, err
}

func TestListsOfSectionsAreRead(t *testing.T) {
	got, err := readTeams(t, "teams:\n- name: A\n  places: Head Office, Depot\n  people: &all [a@example.com]\n- {name: B, weight: 0.5, people: *all}")
	want := []testTeam{{"A", []string{"Head Office", "Depot"}, []string{"a@example.com"}, 1}, {"B", nil, []string{"a@example.com"}, 0.5}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMistakesInListsNameTheLineAndTheFix(t *testing.T) {
	for text, want := range map[string]string{
		"teams:\n- name: A\n- name: B\n  peple: []":                `line 4: there is no setting "teams.peple"; the choices here are name, places,`,
		"teams:\n- name: A\n- weight: 2":                           "line 3: teams.name: give the team a name",
		"teams:\n- name: A\n  people:\n  - a@example.com\n  - bob": `line 5: teams.people: "bob" is not a mail address`,
		"teams:\n- name: A\n  weight: NaN":                         `line 3: teams.weight: "NaN" is not a number`,
		"teams:\n  name: A":                                        `line 2: teams: it has the wrong form; start each entry with "- "`,
		"teams: A":                                                 "line 1: teams: it is a list",
		"teams: [A]":                                               "line 1: expected settings written as name: value",
	} {
		if _, err := readTeams(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestASectionChecksItselfAfterTheFileAndAfterVariables(t *testing.T) {
	_, _, err := load(t, "approvals:\n  roles:\n    council: a@example.com\n    audit: [b@example.com,\n      carl]", nil)
	if err == nil || !strings.Contains(err.Error(), `settings.yaml: line 5: approvals.roles.audit: "carl" is not a mail address`) {
		t.Errorf("got %v", err)
	}
	_, _, err = load(t, "", map[string]string{"HEADWATER_APPROVALS_ESCALATE_TO": "carl"})
	if err == nil || !strings.Contains(err.Error(), `HEADWATER_APPROVALS_ESCALATE_TO: "carl" is not`) {
		t.Errorf("got %v", err)
	}
	if Defaults().Writes.Enabled {
		t.Error("write actions are on by default")
	}
}
