package app

import (
	"cmp"
	"context"
	"net/mail"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/catalog"
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/store"
)

// ConsumerTypes lists what an owner can register.
func ConsumerTypes() []string {
	return []string{estate.ApplicationConsumer, estate.FlowConsumer, estate.AlertConsumer}
}

// AddConsumer registers a consumer of an item, or updates its owner, and lists the item's consumers.
func (a *App) AddConsumer(ctx context.Context, of catalog.ItemParams, c estate.Consumer) (answer.Reply, error) {
	c, err := checkConsumer(c)
	if err != nil {
		return nil, err
	}
	s, item, err := a.consumed(ctx, of)
	if err != nil {
		return nil, err
	}
	switch {
	case !item.Live():
		return nil, answer.Refuse("%s has been deleted", catalog.Describe(item, nil))
	case item.Kind == estate.Workspace:
		return nil, answer.Refuse("%q is a workspace; name the report, model or other item that is consumed", item.Label())
	}
	r := store.Registration{Consumer: c, ItemID: cmp.Or(item.CopyOf, item.ID), Added: s.Now}
	if err := a.store.AddConsumer(ctx, a.Settings.Tenant, r); err != nil {
		return nil, err
	}
	return catalog.ListConsumers(ctx, s, catalog.ConsumerParams{Item: item.ID})
}

// RemoveConsumer ends a registration, and lists the consumers that the item still has.
// The type may be empty if the name is enough.
func (a *App) RemoveConsumer(ctx context.Context, of catalog.ItemParams, c estate.Consumer) (answer.Reply, error) {
	s, item, err := a.consumed(ctx, of)
	if err != nil {
		return nil, err
	}
	held, err := s.View.Registrations(ctx)
	if err != nil {
		return nil, err
	}
	held = slices.DeleteFunc(held, func(r store.Registration) bool { return r.ItemID != item.ID && r.ItemID != item.CopyOf })
	matches := slices.DeleteFunc(slices.Clone(held), func(r store.Registration) bool {
		return !estate.SameName(r.Name, c.Name) || c.Type != "" && !estate.SameName(r.Type, c.Type)
	})
	switch {
	case len(matches) == 0:
		return nil, withConsumers(answer.Refuse("%s has no registered %s named %q", catalog.Describe(item, nil), cmp.Or(c.Type, "consumer"), c.Name), held)
	case len(matches) > 1:
		return nil, withConsumers(answer.Refuse("%q could be any of these; give its --type", c.Name), matches)
	}
	if err := a.store.RemoveConsumer(ctx, a.Settings.Tenant, matches[0], s.Now); err != nil {
		return nil, err
	}
	return catalog.ListConsumers(ctx, s, catalog.ConsumerParams{Item: item.ID})
}

func (a *App) consumed(ctx context.Context, of catalog.ItemParams) (catalog.Scope, *store.Item, error) {
	s, err := a.Scope(ctx, time.Time{})
	if err != nil {
		return s, nil, err
	}
	item, err := s.Resolve(ctx, of)
	return s, item, err
}

func withConsumers(refusal *answer.Refusal, held []store.Registration) error {
	for _, r := range held {
		refusal.Choices = append(refusal.Choices, r.String())
	}
	slices.Sort(refusal.Choices)
	return refusal
}

// checkConsumer returns a consumer in the form in which it is stored.
func checkConsumer(c estate.Consumer) (estate.Consumer, error) {
	const longestName = 200
	c.Type, c.Name = strings.ToLower(strings.TrimSpace(c.Type)), strings.TrimSpace(c.Name)
	if !slices.Contains(ConsumerTypes(), c.Type) {
		return c, answer.Refuse("a consumer's type is application, flow or alert, not %q", c.Type)
	}
	if c.Name == "" || utf8.RuneCountInString(c.Name) > longestName || !utf8.ValidString(c.Name) || strings.ContainsFunc(c.Name, unicode.IsControl) {
		return c, answer.Refuse("a consumer's name must be 1 to %d characters of text", longestName)
	}
	if c.Owner != "" {
		address, err := mail.ParseAddress(c.Owner)
		if err != nil {
			return c, answer.Refuse("the owner must be a mail address, not %q", c.Owner)
		}
		c.Owner = estate.NormalID(address.Address)
	}
	return c, nil
}
