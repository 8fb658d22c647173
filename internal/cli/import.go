package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/read/text"
)

func (s *invocation) importCommand() *cobra.Command {
	var at string
	var request ingest.Request
	command := &cobra.Command{
		Use:   "import PATH...",
		Short: "Read saved scan results into the store",
		Long: `Read saved Scanner API results into the store, as a new snapshot.

A PATH is a file, a folder, a zip, gzip or tar archive, or - for standard input.
Only the workspaces present are replaced. A scan is dated by --at, else by a date
in its path, else now; a folder of dated scans loads in order.`,
		Example: indent("headwater import scans --full\nheadwater import scan.json --at 2026-03-31"),
		GroupID: groupData,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("import needs a PATH: a file, a folder, or - for standard input")
			}
			return nil
		},
	}
	command.Flags().StringVar(&at, "at", "", "date or `time` of the scan, in UTC")
	command.Flags().BoolVar(&request.Full, "full", false, "these are all the tenant's workspaces, so mark any other deleted")
	command.RunE = s.runs(tabularFormats, func(ctx context.Context, args []string) (err error) {
		if s.flags.asOf != "" {
			return answer.Refuse("--as-of is for questions; date an import with --at")
		}
		if at != "" {
			if request.At, err = text.ParseTime(at); err != nil {
				return answer.Refuse("--at: %w", err)
			}
		}
		request.Paths, request.Stdin = args, s.Stdin
		return s.using(ctx, app.Open, func(a *app.App) error { return s.runImport(ctx, a, request) })
	})
	return command
}

func (s *invocation) runImport(ctx context.Context, a *app.App, request ingest.Request) error {
	progress := newProgress(s.Stderr)
	request.Watcher = progress
	result, err := a.Import(ctx, request)
	progress.clear()
	if err != nil {
		return err
	}
	if err := s.write(result); err != nil {
		return err
	}
	if skipped := result.Summary.SkippedRecords; skipped > 0 {
		return &exitError{exitPartial, "skipped " + answer.Count(skipped, "record") + " that could not be read; the rest is stored"}
	}
	return nil
}

func (s *invocation) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "verify", Short: "Check the store's integrity", Args: cobra.NoArgs, GroupID: groupData,
		RunE: s.runs(tabularFormats, func(ctx context.Context, _ []string) error {
			return s.using(ctx, app.OpenToRead, func(a *app.App) error {
				progress := newProgress(s.Stderr)
				result, err := a.Verify(ctx, progress)
				progress.clear()
				if err != nil {
					return err
				}
				if err := s.write(result); err != nil || result.Summary.OK {
					return err
				}
				return &exitError{exitFailed, "the store is damaged"}
			})
		}),
	}
}
