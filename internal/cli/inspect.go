package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/headwater-bi/headwater/internal/inspect"
)

func (s *invocation) inspectCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "inspect PATH",
		Short: "Describe a model.bim: its fields, what uses them and where they come from",
		Long: `Describe a model.bim, or all those in a folder: each table, column and measure,
whether anything in the model uses it, and the source columns that it comes from.

It needs no store and makes none. TMDL, .pbit, .pbix and reports are not read yet.`,
		Example: indent("headwater inspect Sales.SemanticModel/model.bim\nheadwater inspect models --output fields.xlsx"),
		GroupID: groupQuestions,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("inspect takes one PATH: a model.bim, or a folder that holds some")
			}
			return nil
		},
		RunE: s.runs(tabularFormats, func(ctx context.Context, args []string) error {
			definition, err := inspect.Files(ctx, args[0])
			if err != nil {
				return err
			}
			return s.write(definition)
		}),
	}
}
