package policy

import "strings"

// Remote reduces a git remote, or a pattern written like one, to lower-case
// "host/path": the same for SSH and HTTPS, with no credentials, port or ".git".
// It returns "" for a remote on the local file system, since that is a path.
func Remote(url string) string {
	url = strings.TrimSpace(url)
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		rest = url
	}
	if strings.EqualFold(scheme, "file") || rest == "" || strings.ContainsAny(rest[:1], `/.~`) || strings.Contains(rest, `\`) {
		return ""
	}
	// A password may hold any character, so everything up to the last "@" goes.
	rest = rest[strings.LastIndexByte(rest, '@')+1:]
	rest, _, _ = strings.Cut(rest, "?")
	rest, _, _ = strings.Cut(rest, "#")
	host, repo, _ := strings.Cut(rest, "/")
	if name, after, ok := strings.Cut(host, ":"); ok {
		if len(name) == 1 {
			return "" // a Windows drive
		}
		if host = name; !hasScheme {
			repo = after + "/" + repo
		}
	}
	repo = strings.TrimSuffix(strings.Trim(strings.ToLower(repo), "/"), ".git")
	return strings.TrimSuffix(strings.ToLower(host)+"/"+repo, "/")
}

// Pattern reduces a pattern as projects' names are reduced. It is empty for a path.
func Pattern(text string) string {
	// A folder's bare name may hold what would be punctuation in a remote.
	if text = strings.TrimSpace(text); !strings.ContainsAny(text, `/\:`) && strings.Trim(text, ".~") != "" {
		return text
	}
	return Remote(text)
}
