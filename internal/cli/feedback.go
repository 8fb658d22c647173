package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/ingest"
	"github.com/headwater-bi/headwater/internal/read/text"
)

func (s *invocation) feedbackCommand() *cobra.Command {
	family := &cobra.Command{
		Use: "feedback", Short: "Import clicks and survey answers", GroupID: groupData, Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	family.AddCommand(s.feedbackImportCommand())
	return family
}

func (s *invocation) feedbackImportCommand() *cobra.Command {
	var order string
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Read clicks and survey answers from CSV files, for headwater satisfaction",
		Long: `Read clicks and survey answers from CSV files, for headwater satisfaction.

The columns are time, report (an id, address or name), type (click, csat or nps)
and value (a number of clicks, 1 to 5 for csat, 0 to 10 for nps). The columns id
and person are optional, and help to tell repeats. No person is stored.`,
		Example: indent("headwater feedback import survey.csv clicks.csv"),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("feedback import needs a FILE, a folder, or - for standard input")
			}
			return nil
		},
	}
	command.Flags().StringVar(&order, "date-order", "", "`order` of dates like 03/04/2026: dmy or mdy")
	complete(command, "date-order", []string{string(text.DayFirst), string(text.MonthFirst)})
	command.RunE = s.runs(tabularFormats, func(ctx context.Context, args []string) error {
		request := ingest.Request{Paths: args, Stdin: s.Stdin, DateOrder: text.DateOrder(strings.ToLower(order))}
		switch {
		case s.flags.asOf != "":
			return answer.Refuse("--as-of is for questions; feedback is dated by its time column")
		case order != "" && request.DateOrder != text.DayFirst && request.DateOrder != text.MonthFirst:
			return answer.Refuse("--date-order takes dmy or mdy, not %q", order)
		}
		return s.using(ctx, app.Open, func(a *app.App) error { return s.runFeedbackImport(ctx, a, request) })
	})
	return command
}

func (s *invocation) runFeedbackImport(ctx context.Context, a *app.App, request ingest.Request) error {
	result, err := a.ImportFeedback(ctx, request)
	if err != nil {
		return err
	}
	if err := s.write(result); err != nil {
		return err
	}
	if skipped := result.Summary.SkippedRecords; skipped > 0 {
		return &exitError{exitPartial, "skipped " + answer.Count(skipped, "row") + " that could not be used; the rest is stored"}
	}
	return nil
}
