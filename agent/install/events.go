package install

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"stopgate/agent/claude"
	"stopgate/agent/event"
	"stopgate/agent/evidence"
	"stopgate/agent/policy"
	"stopgate/agent/rule"
	"stopgate/agent/shell"
)

const (
	// timeoutSeconds lies beyond the hook's own deadline, so that the hook gives up
	// first and can record that it did. It also lifts the client's 1.5 s limit on SessionEnd.
	timeoutSeconds = 15
	// stopTimeoutSeconds leaves room for the plan auditor, which the user can turn on without installing again.
	stopTimeoutSeconds = 120
)

// Policies returns every policy that a machine's sessions may come under: the team can set modes by project.
func Policies(user policy.User, repo policy.Repo, team policy.Team, now time.Time) []policy.Policy {
	local := policy.Local(user, repo)
	anywhere := team
	anywhere.Remotes = nil
	policies := []policy.Policy{local.Under(anywhere, "", now)}
	for project := range team.Projects {
		policies = append(policies, local.Under(anywhere, project, now))
	}
	if len(team.Remotes) > 0 {
		policies = append(policies, local)
	}
	return policies
}

// need is one event, and for a tool event the kinds of call.
type need struct {
	event evidence.Event
	tools []evidence.Kind
}

// needs gathers the events of every rule and observer that one of the policies turns on.
func needs(policies []policy.Policy) []need {
	// These record sessions and count tokens. Stop does not fire after Esc or an API error, so SessionEnd is needed too.
	all := []need{{event: evidence.SessionStart}, {event: evidence.Stop}, {event: evidence.SessionEnd}}
	add := func(when rule.When, names ...string) {
		if names != nil && !slices.ContainsFunc(policies, func(p policy.Policy) bool {
			return slices.ContainsFunc(names, func(name string) bool { return p.Mode(name) != event.Off })
		}) {
			return
		}
		for _, name := range when.Events {
			i := slices.IndexFunc(all, func(n need) bool { return n.event == name })
			if i < 0 {
				i, all = len(all), append(all, need{event: name})
			}
			if name == evidence.PreToolUse || name == evidence.PostToolUse {
				all[i].tools = slices.Compact(slices.Sorted(slices.Values(append(all[i].tools, when.Tools...))))
			}
		}
	}
	for _, each := range rule.All() {
		add(each.On, each.Name)
	}
	for _, each := range rule.Observers() {
		add(each.On, each.For...)
	}
	return all
}

// registrations returns an entry, without its command, for each event that the policies need.
func registrations(policies ...policy.Policy) (hooks []claude.CommandHook) {
	for _, n := range needs(policies) {
		hook := claude.CommandHook{Event: string(n.event), Timeout: timeoutSeconds}
		if n.event == evidence.Stop {
			hook.Timeout = stopTimeoutSeconds
		}
		var names []string
		for _, kind := range n.tools {
			names = append(names, claude.ToolPatterns(kind)...)
		}
		// Plain names match exactly. One pattern among them makes it all a regular expression, in which Write would match TodoWrite.
		if hook.Matcher = strings.Join(names, "|"); strings.Contains(hook.Matcher, "*") {
			hook.Matcher = "^(" + hook.Matcher + ")$"
		}
		hooks = append(hooks, hook)
	}
	return hooks
}

// Unregistered lists the events that the policies need and that no installation
// gets. Without an installation that we can find, it lists none.
func (s State) Unregistered(policies ...policy.Policy) (missing []string) {
	if len(s.Installations) == 0 {
		return nil
	}
	for _, n := range needs(policies) {
		var matchers, tools []string
		for _, installation := range s.Installations {
			for _, hook := range installation.hooks {
				if hook.Event == string(n.event) {
					matchers = append(matchers, hook.Matcher)
				}
			}
		}
		for _, kind := range n.tools {
			if name := claude.ToolPatterns(kind)[0]; !slices.ContainsFunc(matchers, func(matcher string) bool { return matches(matcher, name) }) {
				tools = append(tools, name)
			}
		}
		if len(matchers) == 0 {
			missing = append(missing, string(n.event))
		} else if len(tools) > 0 {
			missing = append(missing, string(n.event)+" for "+strings.Join(tools, " and "))
		}
	}
	return missing
}

// matches reads a matcher as the client does: as a list of names, or else as a regular expression.
func matches(matcher, tool string) bool {
	names := strings.TrimSuffix(strings.TrimPrefix(matcher, "^("), ")$")
	if matcher == "" || matcher == "*" || shell.OneOf(tool, strings.ReplaceAll(names, "|", " ")) {
		return true
	}
	if !strings.ContainsAny(matcher, `.*+?[(^$\`) {
		return false
	}
	found, _ := regexp.MatchString(matcher, tool) // A broken expression matches nothing.
	return found
}
