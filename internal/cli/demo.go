package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/render"
)

func (s *invocation) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Try Headwater on a fictional company",
		Long: `Collect a fictional company from a built-in simulator into a folder of its own, and show an impact answer.
It needs no tenant, settings or network, and leaves your own store alone.`,
		Args: cobra.NoArgs, GroupID: groupData,
		RunE: s.runs(tabularFormats, func(ctx context.Context, _ []string) error {
			if err := s.useDemoSettings(); err != nil {
				return err
			}
			return s.using(ctx, app.OpenDemo, func(a *app.App) error { return s.showDemo(ctx, a) })
		}),
	}
}

// useDemoSettings keeps nothing of the user's but a place: the --data folder, or one inside the usual one.
func (s *invocation) useDemoSettings() error {
	if s.flags.database != "" {
		return answer.Refuse("the demo keeps its own embedded store; leave out --database")
	}
	dir, err := s.settings.DataDir()
	if err != nil {
		return &answer.Refusal{Reason: err}
	}
	if s.flags.data == "" {
		dir = filepath.Join(dir, "demo")
	}
	s.settings = config.Defaults()
	s.settings.Data = dir
	return nil
}

func (s *invocation) showDemo(ctx context.Context, a *app.App) error {
	scope, err := a.Scope(ctx, time.Time{})
	if err != nil {
		return err
	}
	hub, err := impact.Assess(ctx, scope, impact.Params{ItemParams: catalog.ItemParams{Item: app.DemoSubject}})
	if err != nil {
		return err
	}
	data := `--data "` + render.Line(s.settings.Data) + `"`
	fmt.Fprintf(s.Stderr, "A fictional company is ready. This is: headwater impact %q\n\n", app.DemoSubject)
	if err := s.write(hub); err != nil {
		return err
	}
	subject := fmt.Sprintf("%q", app.DemoSubject)
	next := []string{"impact " + subject + " --summary", "lineage " + subject + " --upstream", "hotspots --top 10", "search discount", "sources teradata"}
	fmt.Fprintf(s.Stderr, "\nTry next:\n  headwater %s %s\n", strings.Join(next, " "+data+"\n  headwater "), data)
	return nil
}
