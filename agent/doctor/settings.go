package doctor

import (
	"slices"
	"strings"
	"time"

	"stopgate/agent/install"
	"stopgate/agent/policy"
	"stopgate/agent/session"
	"stopgate/agent/shipper"
)

func (e *exam) checkSettings() {
	const name = "settings"
	before := len(e.checks)
	for _, err := range e.hooks.Errors {
		e.add(name, Failed, "Mend the file: Claude Code ignores all of it.", "%v", err)
	}
	for _, err := range e.hooks.Malformed() {
		e.add(name, Failed, "Mend or remove that entry: it can cost the file its other hooks.", "%v", err)
	}
	if path := e.hooks.DisabledBy; path != "" {
		e.add(name, Failed, "Remove disableAllHooks from that file.", "%s turns every hook off", path)
	}
	managed := slices.ContainsFunc(e.hooks.Installations, func(i install.Installation) bool { return i.Scope == install.ManagedScope })
	if path := e.hooks.OnlyManagedBy; path != "" && !managed {
		e.add(name, Failed, "Ask your administrator to add stopgate's hooks there.", "%s allows only managed hooks", path)
	}
	if len(e.checks) == before {
		e.pass(name, "the files are sound, and none turns hooks off")
	}
}

func (e *exam) checkHooks() {
	const name = "hooks"
	if path := e.hooks.PluginOffBy; path != "" && len(e.hooks.Installations) == 0 {
		e.add(name, Failed, "Turn it on there, or run stopgate install.", "%s turns the plugin off", path)
	} else if len(e.hooks.Installations) == 0 {
		e.add(name, Failed, "Run stopgate install.", "not installed")
	}
	for _, i := range e.hooks.Installations {
		switch {
		case !i.Runnable:
			e.add(name, Failed, reinstall(i), "%s names %s, which cannot be run", i.Settings, i.Program)
		case i.Home != "" && i.Home != e.home:
			e.add(name, Warning, "Run doctor with that as --home. "+reinstall(i), "%s keeps its state in %s, and not in %s", i.Settings, i.Home, e.home)
		default:
			e.pass(name, "in %s", i.Settings)
		}
	}
	// What cannot be read counts as empty here, as it does in the hook, and other checks report it.
	user, _ := policy.LoadUser(e.home)
	repo, _ := policy.LoadRepo(e.project)
	enrolment, _ := shipper.Current(e.home)
	if missing := e.hooks.Unregistered(install.Policies(user, repo, enrolment.Team, e.now)...); len(missing) > 0 {
		e.add(name, Failed, reinstall(e.hooks.Installations[0]), "the policy needs events that they do not get: %s", strings.Join(missing, ", "))
	}
}

// reinstall is the fix for entries that are wrong.
func reinstall(i install.Installation) string {
	switch {
	case i.Scope == install.ManagedScope:
		return "Ask your administrator to update the program and the managed settings."
	case !i.Runnable && i.Program == install.PortableProgram:
		return "Put stopgate on your PATH."
	case i.Scope == install.PluginScope:
		return "Update the plugin, and the stopgate on your PATH."
	case i.Scope == install.UserScope:
		return "Run stopgate install."
	case strings.HasSuffix(i.Settings, ".local.json"):
		return "Run stopgate install --project."
	}
	return "Run stopgate install --portable."
}

func (e *exam) checkConfig() {
	const name = "config"
	before := len(e.checks)
	user, userErr := policy.LoadUser(e.home)
	_, repoErr := policy.LoadRepo(e.project)
	for _, err := range []error{userErr, repoErr} {
		if err != nil {
			e.add(name, Failed, "Mend that line: until then the file is ignored.", "%v", err)
		}
	}
	if until := session.PausedUntil(e.home, e.now); !until.IsZero() {
		e.add(name, Failed, "Run stopgate pause off.", "the gate is paused until %s", until.Local().Format(time.DateTime))
	}
	if len(e.checks) == before {
		e.pass(name, "sound, with the %s profile", user.Profile)
	}
}
