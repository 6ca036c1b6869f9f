package install

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"stopgate/agent/home"
	"stopgate/agent/policy"
)

// SaveProfile sets the profile in the user's config, which must be sound, and keeps every other line.
func SaveProfile(dir home.Dir, profile policy.Profile) error {
	path := dir.Path(policy.UserFile)
	data, err := home.ReadText(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, offset := string(data), 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			break
		}
		if key, value, _ := strings.Cut(line, "="); strings.EqualFold(strings.Trim(key, " \t\"'"), "profile") {
			value, _, _ = strings.Cut(value, "#")
			return home.Replace(path, []byte(text[:offset]+strings.Replace(text[offset:], strings.TrimSpace(value), fmt.Sprintf("%q", profile), 1)))
		}
		offset += len(line)
	}
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	return home.Replace(path, fmt.Appendf(nil, "profile = %q%s%s", profile, newline, text))
}
