package claude

import (
	"encoding/json"
	"fmt"
)

// Malformed returns an error for each part of "hooks" that the client would not take, whoever's it is.
// For one such entry the client can drop every hook in the file, and say nothing.
func (s *Settings) Malformed() (errs []error) {
	events, found := s.find("hooks")
	if !found {
		return nil
	}
	report := func(at jsonSpan, format string, args ...any) {
		errs = append(errs, fmt.Errorf("%s:%d: %s", s.name, s.text.lineAt(at.start), fmt.Sprintf(format, args...)))
	}
	if s.text[events.start] != '{' {
		report(events, `"hooks" must be an object of events`)
	}
	for _, groups := range s.text.children(events, '{') {
		if s.text[groups.start] != '[' {
			report(groups, "%q must be a list", groups.key)
		}
		for _, group := range s.text.children(groups, '[') {
			list, found := s.text.member(group, "hooks")
			if !found || s.text[list.start] != '[' {
				report(group, `each item under %q needs a list named "hooks"`, groups.key)
				continue
			}
			if matcher, set := s.text.member(group, "matcher"); set && s.text[matcher.start] != '"' {
				report(matcher, `a "matcher" under %q must be a string`, groups.key)
			}
			for _, entry := range s.text.children(list, '[') {
				if flaw := hookFlaw(s.text.value(entry)); flaw != "" {
					report(entry, "a hook under %q %s", groups.key, flaw)
				}
			}
		}
	}
	return errs
}

// hookFlaw completes a sentence about a hook, or returns "". A type that we do not know may be a newer client's.
func hookFlaw(text []byte) string {
	var hook map[string]any
	if json.Unmarshal(text, &hook) != nil || hook == nil {
		return "must be an object"
	}
	kind, _ := hook["type"].(string)
	if kind == "" {
		return `needs a "type"`
	}
	needed := map[string]string{"command": "command", "http": "url", "prompt": "prompt", "agent": "prompt"}[kind]
	if _, ok := hook[needed].(string); needed != "" && !ok {
		return fmt.Sprintf("needs a string named %q", needed)
	}
	if timeout, set := hook["timeout"]; set {
		if seconds, _ := timeout.(float64); seconds <= 0 {
			return `needs a positive number of seconds as its "timeout"`
		}
	}
	var args struct{ Args []string }
	if json.Unmarshal(text, &args) != nil {
		return `needs a list of strings as its "args"`
	}
	return ""
}
