package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/render"
)

// addReindexing adds the command, and lets every other say so when it has to reindex first.
func (s *invocation) addReindexing(root *cobra.Command) {
	root.PersistentPreRun = func(command *cobra.Command, _ []string) {
		command.SetContext(app.WithNotices(command.Context(), func(message string) {
			fmt.Fprintln(s.Stderr, "headwater: "+render.Line(message))
		}))
	}
	root.AddCommand(&cobra.Command{
		Use: "reindex", Short: "Rebuild what the store derives from its evidence", Args: cobra.NoArgs, GroupID: groupData,
		Long: `Rebuild what the store derives from its evidence, for every tenant: the index of
each schema in all history, and the current items and their links.

History and its dates stay as they are, and it is safe to stop. It runs by itself
after an upgrade that needs it.`,
		RunE: s.runs(tabularFormats, func(ctx context.Context, _ []string) error {
			if s.flags.asOf != "" {
				return answer.Refuse("--as-of is for questions; reindex covers the whole store")
			}
			return s.using(ctx, app.OpenToRead, func(a *app.App) error { return s.runReindex(ctx, a) })
		}),
	})
}

func (s *invocation) runReindex(ctx context.Context, a *app.App) error {
	progress := newProgress(s.Stderr)
	result, err := a.Reindex(ctx, progress)
	progress.clear()
	if err != nil {
		return err
	}
	if err := s.write(result); err != nil || result.Summary.Damaged == 0 {
		return err
	}
	return &exitError{exitPartial, answer.Count(result.Summary.Damaged, "evidence record") + " could not be read; the rest is reindexed"}
}
