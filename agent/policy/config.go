package policy

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"stopgate/agent/event"
	"stopgate/agent/home"
)

// The files that people edit.
const (
	UserFile = "config.toml"    // in the state directory
	RepoFile = ".stopgate.toml" // in a repository's root
)

// Profile names a built-in set of modes.
type Profile string

// The profiles.
const (
	Default Profile = "default"
	Strict  Profile = "strict"
)

// Layer is what one file says of the rules' modes.
type Layer struct {
	Profile Profile
	// Rules is empty where the file does not speak.
	Rules Modes
}

// User is the developer's own config.
type User struct {
	Layer
	// Ceiling is the strictest mode that any rule may have, set by "gate".
	Ceiling event.Mode

	// ProgressEdits is how many edits may go by without an update to the plan.
	ProgressEdits int
	// Auditor turns on the second model that compares a plan with the diff.
	Auditor      bool
	AuditorModel string
	// Terminal is the command that opens a window for a hand-off; the client's command line is appended.
	Terminal []string
	// MethodFile replaces the built-in interview method.
	MethodFile string
	// OptionSentences is the least that an option in a question box must have.
	OptionSentences int
	// ReadOnlyHelpers are the kinds of subagent that only look.
	ReadOnlyHelpers []string
}

// BuiltinUser returns the config of someone who has none.
func BuiltinUser() User {
	return User{
		Layer: Layer{Profile: Default}, Ceiling: event.Block,
		ProgressEdits: 15, OptionSentences: 5, ReadOnlyHelpers: []string{"Explore", "Plan"},
	}
}

// LoadUser reads the developer's config. With an error, which names the file,
// the line and the cause, it returns the built-in one.
func LoadUser(dir home.Dir) (User, error) {
	user := BuiltinUser()
	if err := readSettings(dir.Path(UserFile), user.apply); err != nil {
		return BuiltinUser(), err
	}
	if user.MethodFile != "" && !filepath.IsAbs(user.MethodFile) {
		user.MethodFile = dir.Path(user.MethodFile)
	}
	return user, nil
}

func (u *User) apply(s setting) (err error) {
	switch s.key {
	case "gate":
		if u.Ceiling, err = choice(s, "on", event.Audit, event.Off); u.Ceiling == "on" {
			u.Ceiling = event.Block
		}
	case "plans.progress-edits":
		u.ProgressEdits, err = s.count()
	case "plans.auditor":
		u.Auditor, err = s.flag()
	case "plans.auditor-model":
		u.AuditorModel, err = s.text()
	case "plans.terminal":
		u.Terminal, err = s.texts()
	case "interview.method-file":
		u.MethodFile, err = s.text()
	case "interview.option-sentences":
		u.OptionSentences, err = s.count()
	case "helpers.read-only":
		u.ReadOnlyHelpers, err = s.texts()
	default:
		err = u.Layer.apply(s)
	}
	return err
}

// Repo is a repository's config. It can raise modes and describe the project, and nothing else.
type Repo struct {
	Layer
	Layout
}

// Layout is what a repository says of itself.
type Layout struct {
	// Checks are its own check commands. They are recognised, never run.
	Checks []Check `json:"checks,omitempty"`
	// NonCode holds patterns for paths whose changes need no check.
	NonCode []string `json:"non_code,omitempty"`
}

// Check is a command and what it checks: "test", "build", "lint", "types", "run" or "deploy".
type Check struct {
	Kind    string `json:"kind"`
	Command string `json:"command"`
}

// LoadRepo reads the config in a repository's root. With an error it returns an empty one.
func LoadRepo(root string) (Repo, error) {
	var repo Repo
	if root == "" {
		return repo, nil
	}
	if err := readSettings(filepath.Join(root, RepoFile), repo.apply); err != nil {
		return Repo{}, err
	}
	return repo, nil
}

func (r *Repo) apply(s setting) (err error) {
	switch s.key {
	case "non-code":
		r.NonCode, err = s.texts()
	case "checks.test", "checks.build", "checks.lint", "checks.types", "checks.run", "checks.deploy":
		var commands []string
		commands, err = s.texts()
		for _, command := range commands {
			r.Checks = append(r.Checks, Check{strings.TrimPrefix(s.key, "checks."), command})
		}
	default:
		err = r.Layer.apply(s)
	}
	return err
}

func (l *Layer) apply(s setting) (err error) {
	name, isRule := strings.CutPrefix(s.key, "rules.")
	switch i := Index(name); {
	case s.key == "profile":
		l.Profile, err = choice(s, Default, Strict)
	case isRule && i >= 0:
		l.Rules[i], err = choice(s, event.Modes...)
	case i >= 0:
		err = fmt.Errorf("%s belongs under [rules]", name)
	case isRule && (name == "profile" || name == "gate" || name == "non-code"):
		err = fmt.Errorf("%s belongs above the first [section]", name)
	case isRule:
		err = fmt.Errorf("there is no rule %q (stopgate rules lists them)", name)
	default:
		err = fmt.Errorf("this file has no setting %q", s.key)
	}
	return err
}

// Set changes the layer as the line key = "value" in a file would.
func (l *Layer) Set(key, value string) error {
	return l.apply(setting{strings.ToLower(key), &unstable.Node{Kind: unstable.String, Data: []byte(value)}})
}
