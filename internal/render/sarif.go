package render

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/drift"
	"github.com/headwater-bi/headwater/internal/review"
)

type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		Results     []sarifResult     `json:"results"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
		// GitHub requires these two, though the schema does not.
		Full sarifText `json:"fullDescription"`
		Help sarifText `json:"help"`
	}
	sarifInvocation struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifResult `json:"toolExecutionNotifications"`
	}
	sarifResult struct {
		Rule         string            `json:"ruleId,omitempty"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints,omitempty"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

var sarifLevels = map[drift.Severity]string{drift.Breaking: "error", drift.ChangesMeaning: "warning"}

var sarifRules = []sarifRule{
	{
		string(drift.Breaking), sarifText{"Something in use stops working"},
		sarifText{"Something in use, or not known to be unused, was removed, renamed or retyped, or can no longer be evaluated."},
		sarifText{"Keep it until its users have moved, or change them too and tell their owners."},
	},
	{
		string(drift.ChangesMeaning), sarifText{"Numbers can change"},
		sarifText{"Reports still open, but can show other numbers."},
		sarifText{"Check that the visuals reached are meant to change, and tell their readers."},
	},
	{
		review.GapUnreadable, sarifText{"A file was not compared"},
		sarifText{"A file could not be read in full, so a change in it would go unseen."},
		sarifText{"Repair the file, or save it as a Power BI project."},
	},
}

// DiffSARIF writes a comparison as SARIF 2.1.0. Safe changes are no findings, and are left out.
func DiffSARIF(w io.Writer, d review.Diff, version string) error {
	var run sarifRun
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "Headwater", version, sarifRules
	for _, row := range d.Rows {
		if level := sarifLevels[row.Severity]; level != "" {
			run.Results = append(run.Results, sarifFinding(row, level))
		}
	}
	for _, file := range d.Summary.Unreadable {
		run.Results = append(run.Results, sarifResult{
			Rule: review.GapUnreadable, Level: "error", Message: sarifMessage(file.Reason), Locations: sarifLocations(file.Location),
		})
	}
	invocation := sarifInvocation{Successful: true}
	for _, gap := range d.Gaps {
		invocation.Notifications = append(invocation.Notifications, sarifResult{Level: "warning", Message: sarifMessage(gap.Reason)})
	}
	for _, reach := range d.Summary.Tenant {
		invocation.Notifications = append(invocation.Notifications, sarifResult{Level: "note", Message: sarifMessage(reach.Sentence)})
	}
	run.Invocations = []sarifInvocation{invocation}
	log := sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), log)
}

func sarifFinding(row review.Row, level string) sarifResult {
	verb := "was " + string(row.Change.Change)
	if !row.Direct {
		verb = "is affected"
	}
	text := "The " + whatChanged(row) + " " + verb + ". " + row.Reason
	if visuals := visualsInWords(row); visuals != nil {
		text += " It reaches " + answer.Count(len(row.Visuals), "visual") + ": " + strings.Join(visuals, "; ") + "."
	}
	sum := sha256.Sum256([]byte(strings.Join([]string{row.Item, verb, row.Kind, string(row.Table), row.Name}, "\x00")))
	return sarifResult{
		Rule: string(row.Severity), Level: level, Message: sarifMessage(text), Locations: sarifLocations(row.Location),
		Fingerprints: map[string]string{"headwaterChange/v1": hex.EncodeToString(sum[:16])},
	}
}

// sarifMessage undoes the one way to write a link in a message, [text](target), and leaves Table[Name] readable.
func sarifMessage(text string) sarifText {
	return sarifText{strings.ReplaceAll(Line(text), "](", "] (")}
}

func sarifLocations(at review.Location) []sarifLocation {
	if at.File == "" {
		return nil
	}
	uri := url.URL{Path: string(at.File)}
	if path.IsAbs(uri.Path) || filepath.IsAbs(uri.Path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	var location sarifLocation
	location.Physical.Artifact.URI, location.Physical.Region.StartLine = uri.String(), 1
	if at.Line != nil {
		location.Physical.Region.StartLine = *at.Line
	}
	return []sarifLocation{location}
}
