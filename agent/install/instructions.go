package install

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"stopgate/agent/home"
)

//go:embed instructions.md
var instructions string

// The lines around our block. What stands outside them is the user's, and keeps every byte.
const (
	instructionsBegin = "<!-- stopgate:begin (stopgate uninstall removes this block) -->"
	instructionsEnd   = "<!-- stopgate:end -->"
)

// AddInstructions puts the discipline of following a plan into the CLAUDE.md in a folder, in place of an earlier copy.
func AddInstructions(dir string) (path string, changed bool, err error) {
	return editInstructions(dir, func(before, after, newline string, found bool) string {
		if !found && before != "" {
			before += newline
		}
		return before + strings.ReplaceAll(instructionsBegin+"\n"+instructions+instructionsEnd+"\n", "\n", newline) + after
	})
}

// RemoveInstructions takes the block out again, and deletes a file that held nothing else.
func RemoveInstructions(dir string) (path string, changed bool, err error) {
	return editInstructions(dir, func(before, after, newline string, found bool) string {
		if found && (after == "" || strings.HasSuffix(before, newline+newline)) {
			before = strings.TrimSuffix(before, newline)
		}
		return before + after
	})
}

// editInstructions rewrites CLAUDE.md from the text before and after our block.
func editInstructions(dir string, edit func(before, after, newline string, found bool) string) (path string, changed bool, err error) {
	path = filepath.Join(dir, "CLAUDE.md")
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return path, false, err
	}
	text, newline := string(data), "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	before, rest, found := strings.Cut(text, instructionsBegin)
	_, after, ended := strings.Cut(rest, instructionsEnd)
	if found && !ended {
		return path, false, fmt.Errorf("%s: stopgate's block lacks its last line, %s: put that back, or delete the block", path, instructionsEnd)
	}
	edited := edit(before, strings.TrimPrefix(strings.TrimPrefix(after, "\r"), "\n"), newline, found)
	switch info, _ := os.Lstat(path); {
	case edited == text:
		return path, false, nil
	case strings.Contains(text, "\x00"):
		return path, false, fmt.Errorf("%s: not UTF-8 text: save it as UTF-8", path)
	case edited == "" && info.Mode().IsRegular():
		return path, true, os.Remove(path)
	}
	return path, true, home.Replace(path, []byte(edited))
}
