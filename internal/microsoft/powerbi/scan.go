package powerbi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/headwater-bi/headwater/internal/microsoft"
)

// MaxScanWorkspaces is how many workspaces one scan can take.
const MaxScanWorkspaces = 100

var (
	// ErrSinceRefused means that the service will not list changes since that time: a full listing is needed.
	ErrSinceRefused = errors.New("changes can only be listed from between 30 minutes and 30 days ago")
	// ErrScanGone means that the service does not know the scan, or no longer: it must be started again.
	ErrScanGone = errors.New("the scan is unknown or has expired")
)

// ModifiedWorkspaces lists the ids of workspaces changed since a time, or of
// all workspaces if it is zero. Inactive ones are included, and each id comes once.
func (c *Client) ModifiedWorkspaces(ctx context.Context, since time.Time, excludePersonal bool) ([]string, error) {
	call := endpoint(workspaceIDListings, "/admin/workspaces/modified")
	call.Query = "excludePersonalWorkspaces=" + strconv.FormatBool(excludePersonal)
	if !since.IsZero() {
		call.Query += "&modifiedSince=" + since.UTC().Format("2006-01-02T15:04:05.0000000Z")
	}
	var ids []string
	call.Check = func(body []byte) (err error) {
		ids, err = readIDs(body)
		return err
	}
	_, err := c.transport.Do(ctx, call)
	if !since.IsZero() && hasStatus(err, http.StatusBadRequest) {
		return nil, fmt.Errorf("%w: %w", ErrSinceRefused, err)
	}
	return ids, err
}

// readIDs is strict about the list, because a workspace absent from it may be taken for deleted.
func readIDs(body []byte) ([]string, error) {
	if isArray(body) {
		body = slices.Concat([]byte(`{"value":`), body, []byte("}"))
	}
	reply, err := microsoft.Decode[struct {
		Value *[]jsontext.Value `json:"value"`
	}](body)
	entries := reply.Value
	if err != nil || entries == nil {
		return nil, cmp.Or(err, errNoList)
	}
	ids, seen := make([]string, 0, len(*entries)), make(map[string]bool, len(*entries))
	for _, raw := range *entries {
		entry, err := microsoft.Decode[struct {
			ID string `json:"id"`
		}](raw)
		if key := strings.ToLower(entry.ID); err == nil && key != "" && !seen[key] {
			ids, seen[key] = append(ids, entry.ID), true
		}
	}
	if len(ids) == 0 && len(*entries) > 0 {
		return nil, errors.New("no entry has an id")
	}
	return ids, nil
}

// Scan is the state of a scan request.
type Scan struct {
	ID string
	// Status is the service's word. Keep polling on any that is neither success nor failure.
	Status string
	// Problem is why it failed, if the service said.
	Problem string
}

// Succeeded reports whether the result is ready.
func (s Scan) Succeeded() bool { return strings.EqualFold(s.Status, "Succeeded") }

// Failed reports whether the scan has ended without a result.
func (s Scan) Failed() bool { return strings.EqualFold(s.Status, "Failed") }

// StartScan asks for everything that a scan can tell about 1 to 100 workspaces.
func (c *Client) StartScan(ctx context.Context, workspaceIDs []string) (Scan, error) {
	if n := len(workspaceIDs); n < 1 || n > MaxScanWorkspaces {
		return Scan{}, fmt.Errorf("a scan takes 1 to %d workspaces, not %d", MaxScanWorkspaces, n)
	}
	body, err := json.Marshal(struct {
		Workspaces []string `json:"workspaces"`
	}{workspaceIDs})
	if err != nil {
		return Scan{}, fmt.Errorf("write the workspace ids: %w", err)
	}
	call := endpoint(scanRequests, "/admin/workspaces/getInfo")
	call.Query = "lineage=true&datasourceDetails=true&datasetSchema=true&datasetExpressions=true&getArtifactUsers=true"
	call.Body = body
	var scan Scan
	call.Check = func(body []byte) (err error) {
		if scan, err = readScan(body); err == nil && scan.ID == "" {
			return errors.New("it names no scan")
		}
		return err
	}
	_, err = c.transport.Do(ctx, call)
	return scan, err
}

// ScanStatus asks once how a scan is going.
func (c *Client) ScanStatus(ctx context.Context, scanID string) (Scan, error) {
	call := endpoint(scanStatusChecks, "/admin/workspaces/scanStatus/{}", scanID)
	var scan Scan
	call.Check = func(body []byte) (err error) {
		if scan, err = readScan(body); err == nil && scan.Status == "" {
			return errors.New("it has no status")
		}
		return err
	}
	_, err := c.transport.Do(ctx, call)
	scan.ID = scanID
	return scan, orGone(err)
}

func readScan(body []byte) (Scan, error) {
	reply, err := microsoft.Decode[struct {
		ID     string         `json:"id"`
		Status string         `json:"status"`
		Error  jsontext.Value `json:"error"`
	}](body)
	// An error of an unforeseen shape must not hide the status.
	problem, _ := microsoft.Decode[struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	}](reply.Error)
	return Scan{reply.ID, reply.Status, microsoft.Scrub(strings.Trim(problem.Code+": "+problem.Message, ": "), "")}, err
}

// ScanResult fetches the result of a scan that has succeeded. The service keeps it for a day.
func (c *Client) ScanResult(ctx context.Context, scanID string) ([]byte, error) {
	call := endpoint(scanResults, "/admin/workspaces/scanResult/{}", scanID)
	call.Check = func(body []byte) error {
		result, err := microsoft.Decode[struct {
			Workspaces microsoft.List `json:"workspaces"`
			Sources    microsoft.List `json:"datasourceInstances"`
		}](body)
		if err == nil && !result.Workspaces.Present && !result.Sources.Present {
			return errNoList
		}
		return err
	}
	body, err := c.transport.Do(ctx, call)
	return body, orGone(err)
}

// orGone takes each plausible status for an expired id, since the real one is not documented.
func orGone(err error) error {
	if hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusGone) {
		return fmt.Errorf("%w: %w", ErrScanGone, err)
	}
	return err
}
