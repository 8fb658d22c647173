package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/simulator/company"
	"github.com/headwater-bi/headwater/internal/store"
)

// DemoSubject is the item whose impact the demo shows.
const DemoSubject = company.HubModel

// demoMarker is the file that shows a folder to be the demo's, and so safe to overwrite.
const demoMarker = "headwater-demo.txt"

// OpenDemo makes the fictional company afresh in a folder, and opens it. It never touches another store.
func OpenDemo(ctx context.Context, settings config.Settings) (*App, error) {
	if err := resetDemoFolder(settings.Data); err != nil {
		return nil, err
	}
	a, err := Open(ctx, settings)
	if err != nil {
		return nil, err
	}
	if err := a.fillDemo(ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func resetDemoFolder(dir string) error {
	database, marker := filepath.Join(dir, store.FileName), filepath.Join(dir, demoMarker)
	_, noStore := os.Stat(database)
	if _, noMarker := os.Stat(marker); noStore == nil && noMarker != nil {
		return answer.Refuse("%s holds a store that is not the demo's; give the demo a folder of its own", dir)
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(database + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot replace the earlier demo: %w", err)
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(marker, []byte("This folder holds Headwater's fictional demo company. \"headwater demo\" replaces it.\n"), 0o600)
}

func (a *App) fillDemo(ctx context.Context) error {
	tenant := company.Demo(time.Now())
	scan, err := tenant.Scan(tenant.WorkspaceIDs(), company.AllDetail)
	if err != nil {
		return err
	}
	_, err = a.Import(ctx, ingest.Request{Paths: []string{"-"}, Stdin: bytes.NewReader(scan), Full: true})
	return err
}
