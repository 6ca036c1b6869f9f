package cli

import (
	"io"
	"os"

	"golang.org/x/term"
)

// terminal returns the file behind a command's input or output, and whether it is a terminal.
func terminal(stream any) (*os.File, bool) {
	file, ok := stream.(*os.File)
	return file, ok && term.IsTerminal(int(file.Fd()))
}

// takesColour is true of a terminal, unless its user has set NO_COLOR.
func takesColour(w io.Writer) bool {
	_, ok := terminal(w)
	kind := os.Getenv("TERM")
	return ok && os.Getenv("NO_COLOR") == "" && kind != "" && kind != "dumb"
}
