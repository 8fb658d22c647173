package simulator

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/headwater-bi/headwater/internal/simulator/company"
)

const (
	maxScanWorkspaces = 100
	maxRunningScans   = 16
	scanRetention     = day
)

type scans struct {
	byID    map[string]*scan
	running []*scan
	started int
	slots   Quota
	// unlucky holds the workspaces that have lost a scan to a passing fault.
	unlucky map[string]bool
}

func newScans() scans {
	return scans{byID: map[string]*scan{}, unlucky: map[string]bool{}, slots: Quota{Operation: OpGetInfo, Limit: maxRunningScans}}
}

type scan struct {
	id         string
	workspaces []string
	detail     company.Detail
	start, end time.Time
	fails      bool
	// frozen is set only when the tenant changes. Until then the result is
	// rendered on demand, so that a large tenant's results take no memory.
	frozen *reply
}

func (sc *scan) status(now time.Time) string {
	switch {
	case now.Before(sc.end):
		return "Running"
	case sc.fails:
		return "Failed"
	}
	return "Succeeded"
}

func (sc *scan) expired(now time.Time) bool { return now.Sub(sc.end) >= scanRetention }

type scanJSON struct {
	ID      string      `json:"id"`
	Created string      `json:"createdDateTime"`
	Status  string      `json:"status"`
	Error   errorDetail `json:"error,omitzero"`
}

func (s *Server) modified(c *call) reply {
	var noPersonal, noInactive bool
	since, err := modifiedSince(c)
	if err = errors.Join(err, c.flag("excludePersonalWorkspaces", &noPersonal), c.flag("excludeInActiveWorkspaces", &noInactive)); err != nil {
		return c.invalid(err)
	}
	type entry struct {
		ID string `json:"id"`
	}
	var list []entry
	for _, w := range s.tenant.Workspaces() {
		excluded := noPersonal && w.Type == company.Personal || noInactive && w.State != company.Active
		changed := !w.Modified.Before(since) && !w.Modified.After(c.now.Add(-s.options.ChangeLag))
		if !excluded && (since.IsZero() || changed) {
			list = append(list, entry{w.ID})
		}
	}
	return ok(list)
}

func modifiedSince(c *call) (time.Time, error) {
	if !c.query.Has("modifiedSince") {
		return time.Time{}, nil
	}
	text := c.query.Get("modifiedSince")
	since, err := time.Parse(time.RFC3339Nano, text)
	if err != nil || !strings.HasSuffix(text, "Z") {
		return since, errors.New("modifiedSince must be an ISO 8601 time in UTC")
	}
	if age := c.now.Sub(since); age < 30*time.Minute || age > 30*day {
		return since, errors.New("modifiedSince must be from 30 minutes to 30 days ago")
	}
	return since, nil
}

func (s *Server) getInfo(c *call) reply {
	sc, err := s.requestedScan(c)
	if err != nil {
		return c.invalid(err)
	}
	if !s.takeSlot(sc) {
		return c.throttle(0)
	}
	s.scans.started++
	sc.id = company.ID("scan", company.Zoned(c.now), strconv.Itoa(s.scans.started))
	s.scans.byID[sc.id] = sc
	holdsBad := func(f Fault) bool {
		return f.Kind == BadWorkspace && slices.Contains(sc.workspaces, strings.ToLower(f.Workspace))
	}
	sc.fails = s.dueFault(c, holdsBad).Kind != "" || s.loses(c, sc, ScanFails)
	return encode(http.StatusAccepted, scanJSON{ID: sc.id, Created: company.Zoneless(sc.start), Status: "NotStarted"}).
		with("Location", "https://"+ForeignHost+"/v1.0/myorg/admin/workspaces/scanStatus/"+sc.id)
}

func (s *Server) requestedScan(c *call) (*scan, error) {
	var body struct {
		Workspaces []string `json:"workspaces"`
	}
	if err := json.Unmarshal(c.body, &body); err != nil {
		return nil, fmt.Errorf("the body is not a list of workspaces: %w", err)
	}
	if n := len(body.Workspaces); n < 1 || n > maxScanWorkspaces {
		return nil, fmt.Errorf("a scan takes 1 to %d workspaces, not %d", maxScanWorkspaces, n)
	}
	sc := &scan{start: c.now, end: c.now.Add(s.options.ScanDuration)}
	for _, id := range body.Workspaces {
		if !isUUID(id) {
			return nil, fmt.Errorf("%q is not a workspace id", id)
		}
		if w := s.tenant.Workspace(id); w != nil {
			// Sharing the tenant's string keeps a day's scans small.
			id = w.ID
		}
		sc.workspaces = append(sc.workspaces, strings.ToLower(id))
	}
	d := &sc.detail
	return sc, errors.Join(c.flag("lineage", &d.Lineage), c.flag("datasourceDetails", &d.DatasourceDetails),
		c.flag("datasetSchema", &d.DatasetSchema), c.flag("datasetExpressions", &d.DatasetExpressions), c.flag("getArtifactUsers", &d.ArtifactUsers))
}

func (s *Server) takeSlot(sc *scan) bool {
	all := &s.scans
	all.running = slices.DeleteFunc(all.running, func(other *scan) bool { return !other.end.After(sc.start) || all.byID[other.id] == nil })
	if len(all.running) >= maxRunningScans {
		if all.slots.Breaches++; !s.options.Unlimited {
			return false
		}
	}
	all.running = append(all.running, sc)
	all.slots.Peak = max(all.slots.Peak, len(all.running))
	return true
}

// loses reports whether a passing fault strikes a scan. No workspace suffers
// one twice, so that a client which tries again gets through.
func (s *Server) loses(c *call, sc *scan, kind FaultKind) bool {
	if slices.ContainsFunc(sc.workspaces, func(id string) bool { return s.scans.unlucky[id] }) || !s.fires(c, kind) {
		return false
	}
	for _, id := range sc.workspaces {
		s.scans.unlucky[id] = true
	}
	return true
}

func (s *Server) findScan(c *call) *scan {
	sc := s.scans.byID[strings.ToLower(c.params[0])]
	if sc != nil && (sc.expired(c.now) || s.loses(c, sc, ScanExpires)) {
		delete(s.scans.byID, sc.id)
		return nil
	}
	return sc
}

func (s *Server) scanStatus(c *call) reply {
	sc := s.findScan(c)
	if sc == nil {
		return c.notFound()
	}
	out := scanJSON{ID: sc.id, Created: company.Zoneless(sc.start), Status: sc.status(c.now)}
	if out.Status == "Failed" {
		out.Error = errorDetail{Code: "InternalError", Message: "The scan could not be completed."}
	}
	return ok(out)
}

func (s *Server) scanResult(c *call) reply {
	sc := s.findScan(c)
	switch {
	case sc == nil:
		return c.notFound()
	case sc.status(c.now) != "Succeeded":
		return c.invalid(errors.New("the scan has not succeeded"))
	case sc.frozen != nil:
		return raw(sc.frozen.status, sc.frozen.body)
	}
	return s.render(sc)
}

func (s *Server) render(sc *scan) reply {
	withheld := company.Withheld{Schema: s.switchedOff(company.SettingMetadata), Expressions: s.switchedOff(company.SettingExpressions)}
	body, err := s.tenant.ScanWithout(sc.workspaces, sc.detail, withheld)
	if err != nil {
		return raw(http.StatusInternalServerError, []byte(err.Error()))
	}
	return raw(http.StatusOK, body)
}

func (s *Server) freezeScans(now time.Time) {
	for id, sc := range s.scans.byID {
		if sc.expired(now) {
			delete(s.scans.byID, id)
		} else if sc.frozen == nil && !sc.fails {
			sc.frozen = new(s.render(sc))
		}
	}
}
