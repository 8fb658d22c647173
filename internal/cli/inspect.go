package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/inspect"
)

type inspecting struct{ unused, broken, stored bool }

func (s *invocation) inspectCommand() *cobra.Command {
	var o inspecting
	command := &cobra.Command{
		Use:   "inspect PATH",
		Short: "Describe a project: where each field comes from and is used, and what is unused or broken",
		Long: `Describe each table, column and measure: what it depends on, where it comes from, and
the visuals, filters and bookmarks that use it. JSON, CSV and Excel have all the detail.

PATH is a Power BI project or a folder of them, TMDL, a model.bim, a .pbit, a .pbix,
an .rdl, a dataflow's definition, or a zip of these. It needs no store and makes none.

With --stored it is headwater fields, which asks the same of the stored tenant.`,
		Example: indent(`headwater inspect Sales.pbip --unused
headwater inspect workspace --broken
headwater inspect Sales.SemanticModel --output fields.xlsx
headwater inspect --stored "Finance/General Ledger"`),
		GroupID: groupQuestions,
		Args:    o.checkArgs,
		RunE: s.runs(tabularFormats, func(ctx context.Context, args []string) error {
			if o.stored {
				return s.using(ctx, app.OpenToRead, func(opened *app.App) error { return s.ask(ctx, opened, o.question(args)) })
			}
			found, err := inspect.Files(ctx, args[0])
			switch {
			case err != nil:
				return err
			case o.unused:
				return s.write(found.Unused())
			case o.broken:
				return s.write(found.Broken())
			}
			return s.write(found.Definition)
		}),
	}
	command.Flags().BoolVar(&o.unused, "unused", false, "list only the fields that provably nothing uses")
	command.Flags().BoolVar(&o.broken, "broken", false, "list the references to fields that do not exist")
	command.Flags().BoolVar(&o.stored, "stored", false, "inspect the stored tenant, or one ITEM of it, instead of a PATH")
	return command
}

func (o *inspecting) checkArgs(_ *cobra.Command, args []string) error {
	switch {
	case o.unused && o.broken:
		return errors.New("choose --unused or --broken, not both")
	case len(args) > 1:
		return errors.New("inspect takes one PATH; put one with spaces in quotes")
	case len(args) == 0 && !o.stored:
		return errors.New("inspect needs a PATH, such as a .pbip or its folder, or --stored for the whole tenant")
	}
	return nil
}

// question gives "fields" as its own command would have filled it in.
func (o *inspecting) question(args []string) *asking {
	questions := app.Questions()
	q := questions[slices.IndexFunc(questions, func(q app.Question) bool { return q.Name == "fields" })]
	a := &asking{Question: q, params: q.NewParams(), chosen: []bool{false, o.unused, o.broken}}
	*a.params.Fields[0].Text = strings.Join(args, " ")
	return a
}
