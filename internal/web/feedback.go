package web

import (
	"errors"
	"net/url"
	"strconv"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/app"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/feedback"
	"github.com/headwater-bi/headwater/internal/web/ui"
)

func feedbackPath(id string) string { return "/feedback/" + url.PathEscape(id) }

func scale(name, label, help string, from, to int) ui.Input {
	input := ui.Input{Type: "scale", Name: name, Label: label, Help: help}
	for n := from; n <= to; n++ {
		input.Options = append(input.Options, ui.Option{Value: strconv.Itoa(n), Text: strconv.Itoa(n)})
	}
	return input
}

// showFeedback also serves those who read a report through an app or a group, and so cannot see it in the catalog.
func showFeedback(v *visit) error {
	id := v.r.PathValue("id")
	v.Title, v.Bare = "How is this report working for you?", true
	switch profile, err := askAside[catalog.Profile](v, "show", "", pairs("item", id)); {
	case err == nil:
		v.Lead = string(profile.Summary.Name)
	case !errors.Is(err, app.ErrNotFound):
		return err
	}
	if v.query.Has("sent") {
		v.Title = "Thank you"
		v.Add(ui.Banner{Tone: ui.Good, Text: "Your answer has been saved. You can close this page."})
		return nil
	}
	inputs := []ui.Input{
		scale("score", "How satisfied are you with it?", "1 is very dissatisfied, and 5 very satisfied.", 1, 5),
		scale("recommend", "Would you recommend it to a colleague? (optional)", "0 is not at all, and 10 certainly.", 0, 10),
		{Type: "textarea", Name: "comment", Label: "What would make it better? (optional)", Help: "Your name is not shown with your comment."},
	}
	inputs[0].Required = true
	for i := range inputs {
		inputs[i].Value = v.r.PostFormValue(inputs[i].Name)
	}
	v.Add(ui.NewCard("", ui.Form{Action: v.site.Prefix + feedbackPath(id), Post: true, Stacked: true, Submit: "Send", Inputs: inputs}))
	return nil
}

func saveFeedback(v *visit) error {
	rating, err := readRating(v)
	if err == nil {
		err = v.site.app.Rate(v.r.Context(), v.viewer, v.r.PathValue("id"), rating)
	}
	if err != nil {
		return errors.Join(err, showFeedback(v))
	}
	v.redirect(v.href(feedbackPath(v.r.PathValue("id")), "sent", "true"))
	return nil
}

func readRating(v *visit) (rating app.Rating, err error) {
	if err := v.r.ParseForm(); err != nil {
		return rating, answer.Refuse("the form could not be read: %w", err)
	}
	rating.Comment = v.r.PostFormValue("comment")
	if rating.Satisfaction, err = strconv.Atoi(v.r.PostFormValue("score")); err != nil {
		return rating, answer.Refuse("choose how satisfied you are, from 1 to 5")
	}
	if given := v.r.PostFormValue("recommend"); given != "" {
		n, err := strconv.Atoi(given)
		if rating.Recommendation = &n; err != nil {
			return rating, answer.Refuse("a recommendation is a number from 0 to 10")
		}
	}
	return rating, nil
}

// showRatings is a report's own view of its feedback.
func (p itemPage) showRatings() error {
	a, err := ask[feedback.Answer](p.visit, "satisfaction", "", pairs("item", p.item.ID))
	if err != nil {
		return err
	}
	p.Add(ratingStats(a.Summary.Ratings), ui.Card{
		Title: "Ask its readers", Note: "Put a button in the report that opens this address.", More: ui.Link{Text: "Open the form", Href: p.href(feedbackPath(p.item.ID))},
		Blocks: []ui.Block{ui.Quote(p.origin() + p.site.Prefix + feedbackPath(p.item.ID))},
	})
	if !p.may("satisfaction", "comments") {
		return nil
	}
	type row = feedback.Comment
	comments, err := ask[answer.Answer[feedback.Summary, row]](p.visit, "satisfaction", "comments", pairs("item", p.item.ID))
	p.Add(tabulate(p.visit, comments, table[row]{
		id: "comments", title: "Comments", empty: ui.Empty{Title: "Nobody has commented", Advice: "Share the address above with its readers."},
		columns: []column[row]{
			rankedColumn("Written", func(r *row) ui.Cell { return ui.Day(r.Time) }),
			textColumn("Comment", func(r *row) ui.Cell { return ui.Text(r.Comment) }),
			figureColumn("Score", func(r *row) ui.Cell { return ui.Number(r.Satisfaction) }),
		},
	}))
	return err
}

// origin is the scheme and host by which people reach the site. The server has checked the request's host.
func (v *visit) origin() string {
	if public, err := url.Parse(v.site.app.Settings.Server.PublicURL); err == nil && public.Host != "" {
		return public.Scheme + "://" + public.Host
	}
	if v.r.TLS != nil {
		return "https://" + v.r.Host
	}
	return "http://" + v.r.Host
}
