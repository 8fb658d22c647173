package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/config"
	"github.com/headwater-bi/headwater/internal/server"
	"github.com/headwater-bi/headwater/internal/viewer"
)

var serveFlags = []settingFlag{
	{name: "listen", key: "server.listen", usage: "`address` and port to listen on (default " + config.DefaultListen + ")"},
	{name: "public-url", key: "server.public_url", usage: "the `URL` that people open, with any path prefix"},
	{name: "log-format", key: "server.log_format", usage: "`format` of the log on standard error: text (default) or json"},
}

func (s *invocation) addServing(root *cobra.Command) {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the web application and the API, and collect on a schedule",
		Long: `Serve the web application and the API, and collect on a schedule.

By default only this machine can connect, and the printed address signs you in once.
Serving a team needs sign-in through Entra ID, set under server.oidc in the settings.`,
		Example: indent("headwater serve\nheadwater serve --config team.yaml --listen :8470"),
		Args:    cobra.NoArgs,
		RunE: s.runs(tabularFormats, func(ctx context.Context, _ []string) error {
			s.settings.Server.Schedule.ReadScanSchedule(s.Getenv)
			return s.serve(ctx, serving{open: app.Open, first: viewer.Operator(), ready: func(string) {
				if !s.settings.Server.OIDC.IsSet() && s.settings.Server.LogFormat != "json" {
					fmt.Fprintln(s.Stderr, "That address signs you in once, within an hour. For another, run: headwater token link")
				}
			}})
		}),
	}
	s.addSettingFlags(command, serveFlags)
	s.addSettingFlags(command, connectionFlags)
	root.AddCommand(command, s.tokenCommand())
}

// serving is what differs between serve and demo.
type serving struct {
	demo bool
	open func(context.Context, config.Settings) (*app.App, error)
	// first is whom the printed address signs in, and ready is called once it is printed.
	first viewer.Viewer
	ready func(address string)
}

func (s *invocation) serve(ctx context.Context, how serving) error {
	if s.flags.asOf != "" {
		return answer.Refuse("--as-of is for questions; the server shows the present")
	}
	log := server.NewLog(s.Stderr, s.settings.Server)
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(log) // which the faces write to
	web, err := server.Listen(ctx, s.settings, server.Options{Demo: how.demo, Version: version(), Log: log})
	if err != nil {
		return err
	}
	defer web.Close()
	return s.using(ctx, how.open, func(a *app.App) error {
		if err := web.Attach(ctx, a); err != nil {
			return err
		}
		address, err := web.SignInAddress(ctx, how.first)
		if err != nil {
			return err
		}
		fmt.Fprintln(s.Stdout, address)
		how.ready(address)
		return web.Serve(ctx)
	})
}
