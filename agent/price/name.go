package price

import "strings"

// Canonical strips what providers put around a model's name: a prefix
// ("us.anthropic.", "anthropic/", an ARN), a revision ("-v1:0"), a date
// ("-20251001", "@20251001") and a context tag ("[1m]").
func Canonical(model string) string {
	name := strings.ToLower(strings.TrimSpace(model))
	name, _, _ = strings.Cut(name, "[")
	name = name[strings.LastIndexByte(name, '/')+1:]
	at := strings.Index(name, "claude-")
	if at < 0 {
		return name
	}
	name, _, _ = strings.Cut(name[at:], "@")
	name, _, _ = strings.Cut(name, ":")
	name = strings.ReplaceAll(name, ".", "-")
	if i := strings.LastIndex(name, "-v"); i > 0 && digits(name[i+2:]) {
		name = name[:i]
	}
	if i := len(name) - len("-20060102"); i > 0 && name[i] == '-' && digits(name[i+1:]) {
		name = name[:i]
	}
	return name
}

func digits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
