//go:build !windows

package cli

import "io"

// enableColor has nothing to do: these terminals obey escape sequences already.
func enableColor(io.Writer) bool { return true }
