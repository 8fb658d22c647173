package microsoft

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"
)

// What an *Error can match with errors.Is.
var (
	// ErrNotAuthorized is a 401 or 403 that a new token did not cure: a fault of set-up.
	ErrNotAuthorized = errors.New("not authorised")
	// ErrTokenExpired is an expired token that could not be replaced.
	ErrTokenExpired = errors.New("the access token has expired and no valid one can be had; if it came from PBI_TOKEN, supply a new one or choose a sign-in method that renews itself")
	// ErrUnavailable is a fault that usually passes, but outlasted every attempt.
	ErrUnavailable = errors.New("gave up after repeated failures")
	// ErrProtectedLabel is the refusal to give out an item that a sensitivity label encrypts.
	ErrProtectedLabel = errors.New("a sensitivity label encrypts it")
	// ErrNotFound is a 404 or 410.
	ErrNotFound = errors.New("not found")
)

// ErrNoService is a call to an API whose address in this cloud is not known.
var ErrNoService = errors.New("this API has no known address in this cloud")

// Error is a call that failed, as told by its last attempt. It holds no token.
type Error struct {
	// Call is the method and path.
	Call string
	// Status is 0 if no complete reply came.
	Status        int
	Code, Message string
	// RequestID is what Microsoft's support asks for.
	RequestID string

	verdict error
}

func (e *Error) Error() string {
	parts := []string{e.Call}
	if e.verdict != nil {
		parts = append(parts, e.verdict.Error())
	}
	if e.Status != 0 {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.Status, e.Code)))
	}
	if e.Message != "" {
		parts = append(parts, e.Message)
	}
	text := strings.Join(parts, ": ")
	if e.RequestID != "" {
		text += " (request " + e.RequestID + ")"
	}
	return text
}

func (e *Error) Unwrap() error { return e.verdict }

// QuotaError is a wait that was too long to sit through. The call can be made again at Until.
type QuotaError struct{ Wait }

func (e *QuotaError) Error() string {
	return fmt.Sprintf("no more %s until %s UTC, because %s", e.What, e.Until.UTC().Format(time.DateTime), e.Why)
}

// SignInError is a failure to get a token. It holds no secret.
type SignInError struct {
	// Code is Entra ID's own, such as AADSTS7000215, if it gave one.
	Code  string
	Cause string
	// Fix says what to do about it, if that is known.
	Fix string
	// Temporary marks a failure that may pass, though not before RetryAfter.
	Temporary  bool
	RetryAfter time.Duration
}

func (e *SignInError) Error() string {
	text := "sign-in failed: " + e.Cause
	if e.Code != "" {
		text += " (" + e.Code + ")"
	}
	if e.Fix != "" {
		text += ". " + e.Fix
	}
	return text
}

// Scrub makes a remote service's words fit for an error: one short line, without the secret.
func Scrub(text, secret string) string {
	const shortestSecret, longestText = 4, 400
	if len(secret) >= shortestSecret {
		text = strings.NewReplacer(secret, "[hidden]", url.QueryEscape(secret), "[hidden]").Replace(text)
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > longestText {
		return string(line[:longestText]) + "…"
	}
	return string(line)
}
