package cli

import (
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// enableColor asks the console to obey escape sequences, which older ones cannot.
func enableColor(w io.Writer) bool {
	file, isFile := w.(*os.File)
	if !isFile {
		return false
	}
	var mode uint32
	console := windows.Handle(file.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
