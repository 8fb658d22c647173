package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/review"
)

func (s *invocation) addDiff(root *cobra.Command) {
	var p review.Params
	// A question with no parameters of its own gives the gate's flags and their checks.
	gate := &asking{Question: app.Question{GateLevels: review.GateLevels()}, params: &app.Params{}}
	command := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Compare two versions of a project by meaning, and gate a pull request",
		Long: `Compare two versions of a model and its reports, or of a dataflow, by meaning.
Each change is breaking, a change of meaning, or safe.

A version is a folder or file; a Git revision, as REVISION:PATH or git:REVISION;
or a stored item, as ITEM@DATE or ITEM@latest.

It needs no store and makes none. Given one, it also lists the reports, readers
and owners elsewhere in the tenant that the change would hit.
--format also takes markdown, for a comment, and sarif.`,
		Example: indent(`headwater diff old/Sales.pbip new/Sales.pbip
headwater diff git:origin/main . --fail-on breaking --output comment.md
headwater diff "Finance/Sales@2026-03-01" "Finance/Sales@latest"`),
		GroupID: groupQuestions,
		Args: func(command *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("diff takes two versions, BEFORE and AFTER; put a path with spaces in quotes")
			}
			return gate.checkArgs(command, nil)
		},
		RunE: s.runs(slices.Concat(tabularFormats, reviewFormats), func(ctx context.Context, args []string) error {
			p.Before, p.After = args[0], args[1]
			if !p.NeedsStore() && s.settings.Data == "" && s.settings.Database == "" {
				return s.diff(ctx, nil, p, gate)
			}
			return s.using(ctx, app.OpenToRead, func(opened *app.App) error {
				scope, err := opened.Scope(ctx, s.asOf)
				if err != nil {
					return err
				}
				return s.diff(ctx, &scope, p, gate)
			})
		}),
	}
	gate.addFlags(command)
	command.Flags().StringVar(&p.Item, "item", "", "the stored `model` that the project defines, where its name does not tell")
	root.AddCommand(command)
}

func (s *invocation) diff(ctx context.Context, scope *catalog.Scope, p review.Params, gate *asking) error {
	diff, err := review.Compare(ctx, scope, p)
	if err != nil {
		return err
	}
	if err := s.write(diff); err != nil {
		return err
	}
	if reason := diff.Summary.Trips(gate.failOn, gate.allowUnknown); gate.failOn != "" && reason != "" {
		return &exitError{exitGate, "the gate tripped: " + reason}
	}
	return nil
}
