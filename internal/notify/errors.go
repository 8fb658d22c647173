package notify

import (
	"errors"
	"fmt"
	"time"
)

// setUpPause leaves an administrator time to act, and keeps a wrong password from locking the account.
const setUpPause = 15 * time.Minute

// Error is a digest that was not sent. It holds no secret.
type Error struct {
	Channel string
	Cause   string
	// Permanent says that this digest will never be taken, as when its recipient does not exist.
	// A fault of set-up, such as a wrong password, is not permanent: the digest can go once it is mended.
	Permanent bool
	// RetryAfter is how long to leave the channel alone. With 0, the caller backs off as it likes.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Channel + ": " + e.Cause }

// IsPermanent reports whether trying again is of no use.
func IsPermanent(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Permanent
}

// RetryAfter returns the wait that err asks for, or 0.
func RetryAfter(err error) time.Duration {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.RetryAfter
	}
	return 0
}

func permanent(format string, args ...any) *Error {
	return &Error{Cause: fmt.Sprintf(format, args...), Permanent: true}
}

func passing(format string, args ...any) *Error { return &Error{Cause: fmt.Sprintf(format, args...)} }

func badSetUp(format string, args ...any) *Error {
	return &Error{Cause: fmt.Sprintf(format, args...), RetryAfter: setUpPause}
}
